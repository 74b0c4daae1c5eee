//go:build e2e

package e2e

// MLflow's server prints padded tables with local times, and JSON in text. It mints ids and names them in prose.
var mlflowServer = realServer{
	name: "mlflow",
	code: ".tools/python/lib/python3.12/site-packages/mlflow",
	files: `
-- setup.sh --
rm -rf mlruns
mkdir -p mlruns/0 mlruns/.trash
echo "{experiment_id: '0', name: Default, lifecycle_stage: active, artifact_location: mlruns/0}" > mlruns/0/meta.yaml
trace() {
	dir=$PWD/mlruns/0/traces/$1
	mkdir -p "$dir/tags" "$dir/request_metadata"
	printf %s "$dir" > "$dir/tags/mlflow.artifactLocation"
	echo '{"spans":[]}' > "$dir/traces.json"
	cat > "$dir/trace_info.yaml" <<-END
		trace_id: $1
		request_time: '$(date -u -d "$2" +%FT%T.%3NZ)'
		request_preview: $3
		state: OK
		trace_location: {type: MLFLOW_EXPERIMENT, mlflow_experiment: {experiment_id: '0'}}
	END
}
trace tr-5d41402abc4b2a76b9719d911017c592 2024-05-06T07:08:09Z "an old question"
trace tr-$(od -An -N16 -tx1 /dev/urandom | tr -d ' ') "2 hours ago" "a new question"
`,
	command: []string{toolFile("python/bin/python"), "-m", "mlflow.mcp.server"},
	env:     append([]string{"MLFLOW_TRACKING_URI=mlruns", "MLFLOW_DISABLE_TELEMETRY=true"}, pythonEnv...),
	client: tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"search_traces","args":{"experiment_id":"0"},"keep":{"TRACE":"tr-[0-9a-f]{32}"}},
		{"tool":"log_feedback","args":{"trace_id":"$TRACE","name":"correct","value":"0.9"},
			"keep":{"FEEDBACK":"a-[0-9a-f]+"}},
		{"tool":"update_assessment","args":{"trace_id":"$TRACE","assessment_id":"$FEEDBACK","value":"0.5"}},
		{"tool":"get_assessment","args":{"trace_id":"$TRACE","assessment_id":"$FEEDBACK"}},
		{"tool":"get_trace","args":{"trace_id":"$TRACE"}},
		{"tool":"delete_assessment","args":{"trace_id":"$TRACE","assessment_id":"$FEEDBACK"}}]`),
	clockAt: "tools/call search_traces",
	bugs: []bug{{
		name: "a time in a table is at another distance",
		file: "setup.sh",
		from: "2 hours ago",
		to:   "3 hours ago",
		at:   "tools/call search_traces",
	}, {
		name: "an id is shorter",
		file: "mlflow/tracing/utils/__init__.py",
		from: "id = uuid.uuid4().hex",
		to:   "id = uuid.uuid4().hex[:12]",
		at:   "tools/call log_feedback",
	}, {
		name: "a time in the wrong unit becomes 1970",
		file: "mlflow/store/tracking/file_store.py",
		from: "assessment.create_time_ms = creation_timestamp",
		to:   "assessment.create_time_ms = creation_timestamp // 1000",
		at:   "tools/call get_assessment",
	}, {
		name: "the wrong id is named",
		file: "mlflow/cli/traces.py",
		from: "Deleted assessment {assessment_id}",
		to:   "Deleted assessment a-{trace_id[3:]}",
		at:   "tools/call delete_assessment",
	}},
}

var pythonEnv = []string{"FASTMCP_CHECK_FOR_UPDATES=off", "PYTHONUTF8=1"}
