package clock

// Windows has no files with the rules of the zones.
import _ "time/tzdata"
