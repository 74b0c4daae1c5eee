package join

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Variable names the folder of the run to join. If it is set but empty, there is none.
const Variable = "MCPTAPE_RUN"

// A run's folder starts with one of these.
const (
	TestPrefix = "mcptape-test-"
	RunPrefix  = "mcptape-run-"
)

// Env returns the variables that make a recorder join the run in folder. SDKs start a
// server with only a few variables, but PATH is always one, so it names the folder too.
func Env(folder string) []string {
	return []string{Variable + "=" + folder, "PATH=" + pathWith(folder)}
}

// pathWith returns this process's PATH without any run's folder, and then with more.
func pathWith(more ...string) string {
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isRunFolder)
	return strings.Join(append(folders, more...), string(filepath.ListSeparator))
}

func isRunFolder(path string) bool {
	name := filepath.Base(path)
	number := strings.TrimPrefix(strings.TrimPrefix(name, TestPrefix), RunPrefix)
	return number != name && number != "" && strings.Trim(number, "0123456789") == ""
}

// IsTest reports whether a run's folder is that of a test.
func IsTest(folder string) bool { return strings.HasPrefix(filepath.Base(folder), TestPrefix) }

// Find returns the folder of the run that this process was started under, or "".
// A client may have set PATH itself, so it also asks its ancestors, where the system allows.
func Find() string {
	if folder, isKnown := folderIn(os.LookupEnv); isKnown {
		return folder
	}
	return askAncestors()
}

func folderIn(lookUp func(name string) (string, bool)) (folder string, isKnown bool) {
	if folder, isSet := lookUp(Variable); isSet {
		return folder, true
	}
	path, _ := lookUp("PATH")
	folders := filepath.SplitList(path)
	if at := slices.IndexFunc(folders, isRunFolder); at >= 0 {
		return folders[at], true
	}
	return "", false
}

// keepServersOut keeps a recorder that our server starts out of the run, since that server is not there in a replay.
func keepServersOut() {
	_ = os.Setenv(Variable, "")
	if _, isSet := os.LookupEnv("PATH"); isSet {
		_ = os.Setenv("PATH", pathWith())
	}
}
