// Package report presents tapes: as a timeline (show), a list, statistics, and
// the export formats CSV, OTLP and the stable form.
package report
