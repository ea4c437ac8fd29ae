import os
import site
import sys

import lit.formats

site.addsitedir(os.path.dirname(__file__))
import toolchain

toolchain.configure(config, lit_config, "tests")
# Each test starts in an empty folder of its own, where its module files go.
config.test_format = lit.formats.ShTest(preamble_commands=["rm -rf %t.dir && mkdir %t.dir && cd %t.dir"])
config.substitutions.append(("%fortile", toolchain.FORTILE))
config.substitutions.append(("%llvm", str(toolchain.LLVM)))
config.substitutions.append(("%python", sys.executable))
config.substitutions.append(("%ptx_on_cpu", " ".join(toolchain.PTX_ON_CPU)))
config.substitutions.append(("%intel_opencl", f"env OCL_ICD_VENDORS={toolchain.INTEL_VENDORS}"))
