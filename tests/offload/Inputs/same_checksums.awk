# Succeeds if four runs printed the same checksum, rounding aside.
$1 == "checksum" {
    if (runs++ == 0) first = $2
    if (!(($2 - first)^2 <= (1e-12 * first)^2) || $2 ~ /N/) wrong = 1
}
END { exit wrong || runs != 4 }
