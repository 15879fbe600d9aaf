# Prints the share of each package's statements that a Go cover profile covers, and fails if one is below `least` percent.
# A block appears once for each test binary, and counts as covered if any of them ran it.
NR > 1 {
  size[$1] = $2
  runs[$1] += $3
}

END {
  for (block in size) {
    package = block
    sub(/\/[^\/]*$/, "", package)
    total[package] += size[block]
    if (runs[block] > 0) covered[package] += size[block]
  }
  for (package in total) {
    share = 100 * covered[package] / total[package]
    printf "%5.1f%% %s\n", share, package
    if (share < least) failed = 1
  }
  exit failed
}
