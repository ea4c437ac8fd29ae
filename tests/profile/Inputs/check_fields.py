"""Compares the trace, the aggregated trace and the optimisation record of nests.f90 with what is known of it."""

import json
import os
import sys
import uuid

KNOBS = ["l1_shift", "l2_shift", "steps_shift", "row_shift", "vector_shift", "tile_vectors", "copies"]


def load(path):
    with open(path) as file:
        return json.load(file)


def events(trace, line, kind="loop"):
    return [e for e in trace["traceEvents"] if (e["args"]["line_begin"], e["args"]["element_type"]) == (line, kind)]


def expect(found, **wanted):
    assert {key: found[key] for key in wanted} == wanted, found


trace, aggregated, record = map(load, sys.argv[1:])
parallel, product, search, fused, shared, device = (events(trace, line)[0]["args"] for line in [4, 11, 19, 32, 52, 58])
key = str(uuid.uuid5(uuid.NAMESPACE_URL, "nests.f90:known_:1"))

expect(product, file_name="nests.f90", function_name="known", directory=os.getcwd(), record_version=1)
expect(product, line_begin=11, line_end=17, column_begin=3, column_end=8)
expect(product, element_id=1, element_type="loop", target_type="serial", loopnest_index=1, region_uuid=key)
expect(product, num_loops=3, num_maps=2, num_fors=1, num_whiles=0, max_depth=3)
expect(product, is_perfectly_nested=True, is_perfectly_parallel=False, is_elementwise=False, has_side_effects=False)
expect(product, source_loop_id="known:11", member_loops_json='["known:11"]', scop_name="known_.1")
expect(product, scop_file="nests.opt.json", features_file="nests.opt.json", opt_report_file="nests.opt.json")
expect(product, arg_capture_path=f"{key}.f90", transfer_tuning_session_id="", vector_distance=-1)
expect(product, operations=2 * 100**3, bytes=4 * 8 * 100**2)
expected = json.loads(product["expected_performance_json"])
expect(expected, operations=2 * 1000**3, bytes=4 * 8 * 1000**2)
assert expected["speed_up"] > 2 and "packed product" in product["optimisations"]
assert os.path.exists(f"captures/{key}.f90") and not os.path.exists(f"captures/{key}.2.in")

expect(parallel, target_type="cpu-parallel", line_end=10, num_maps=2, is_perfectly_parallel=True, is_elementwise=True)
expect(search, num_loops=2, num_maps=0, num_fors=1, num_whiles=1, is_perfectly_nested=False, has_side_effects=True)
expect(search, scop_name="", scop_file="", arg_capture_path="", expected_performance_json="{}", operations=0)
expect(fused, member_loops_json='["fused:32","fused:37"]', line_end=41, element_id=3, loopnest_index=0)
expect(shared, target_type="cpu-parallel", operations=50)
expect(device, target_type="cpu")

# The second run of the search leaves by a jump.
assert len(events(trace, 19)) == 2 and not events(trace, 37)
assert len({event["tid"] for event in events(trace, 52)}) == 2
assert len(events(trace, 58, "kernel")) == 1
assert [event["args"]["bytes"] for event in events(trace, 58, "transfer")] == [80000, 80000]

[total] = events(aggregated, 11)
times = total["args"]["aggregate"]
assert times["count"] == 2 and abs(times["minimum"] + times["maximum"] - total["dur"]) < 1e-3
assert abs(times["variance"] - (times["maximum"] - times["mean"]) ** 2) < 1e-3

[nest] = [nest for nest in record["nests"] if nest["region_uuid"] == key]
assert "write [p0] -> { S0[i0, i1, i2]" in nest["model"] and len(nest["features"]) == 14
assert "domain" in nest["outcomes"][0]["schedule"]
expect(nest["regions"][0], line=11, recipe={"without": []} | dict.fromkeys(KNOBS, 0))
