# Reads a Go coverage profile, prints each product package's share of covered statements,
# and fails if one is under `least` percent. A block appears once for each test binary.
NR > 1 && $1 !~ /\/(testkit|examples|packaging)\// {
	statements[$1] = $2
	hits[$1] += $3
}

END {
	for (block in statements) {
		package = block
		sub(/\/[^\/]*$/, "", package)
		total[package] += statements[block]
		if (hits[block] > 0) covered[package] += statements[block]
	}
	for (package in total) {
		packages++
		percent = 100 * covered[package] / total[package]
		printf "%5.1f%%  %s%s\n", percent, package, (percent < least ? "  is under " least "%" : "") | "sort -k2"
		if (percent < least) failed = 1
	}
	exit failed || packages == 0
}
