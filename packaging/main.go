// Command packaging builds the release: an archive and an npm package for each
// platform, and their checksums. The same source and Go version give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The files of the npm package mcptape.
var (
	//go:embed launcher.cjs
	launcher []byte
	//go:embed binary.cjs
	binaryFinder []byte
	//go:embed test.mjs
	testHelper []byte
	//go:embed test.d.mts
	testHelperTypes []byte
)

const allPlatforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.]+)?$`)

type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

type release struct {
	version, dir string
	common       []file // in every archive and package
	checksums    bytes.Buffer
}

func main() {
	r := &release{}
	flag.StringVar(&r.version, "version", "", "the version, such as 1.2.3")
	flag.StringVar(&r.dir, "o", "dist", "the folder to write to")
	platforms := flag.String("platforms", allPlatforms, "what to build for")
	flag.Parse()
	log.SetFlags(0)
	r.version = strings.TrimPrefix(r.version, "v")
	if !versionPattern.MatchString(r.version) {
		log.Fatalf("-version %q is not a version such as 1.2.3", r.version)
	}
	if err := r.build(strings.Fields(*platforms)); err != nil {
		log.Fatal(err)
	}
}

func (r *release) build(platforms []string) error {
	if err := os.MkdirAll(filepath.Join(r.dir, "npm"), 0o755); err != nil {
		return err
	}
	notices, err := thirdPartyNotices()
	if err != nil {
		return err
	}
	r.common = []file{{"THIRD_PARTY_NOTICES", 0o644, notices}}
	for _, name := range []string{"LICENSE", "README.md"} {
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		r.common = append(r.common, file{name, 0o644, content})
	}
	platformPackages := map[string]string{}
	for _, platform := range platforms {
		name, err := r.buildPlatform(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		platformPackages[name] = r.version
	}
	installer, err := os.ReadFile("install.sh")
	if err != nil {
		return err
	}
	manifest := map[string]any{
		"bin":                  map[string]string{"mcptape": "launcher.cjs"},
		"optionalDependencies": platformPackages,
		// TypeScript finds test.d.mts beside test.mjs.
		"exports": map[string]string{"./test": "./test.mjs", "./*": "./*"},
	}
	scripts := []file{
		{"launcher.cjs", 0o755, launcher},
		{"binary.cjs", 0o644, binaryFinder},
		{"test.mjs", 0o644, testHelper},
		{"test.d.mts", 0o644, testHelperTypes},
	}
	return errors.Join(
		r.npmPackage("mcptape", manifest, scripts...),
		r.write("install.sh", installer),
		r.write("VERSION", []byte(r.version+"\n")),
		r.write("checksums.txt", r.checksums.Bytes()), // last, since each write adds to it
	)
}

// buildPlatform writes the archive and the npm package for a platform such as linux/amd64.
func (r *release) buildPlatform(platform string) (npmName string, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	binary, err := r.compile(system, arch)
	if err != nil {
		return "", err
	}
	if err := r.archive(system, arch, binary); err != nil {
		return "", err
	}
	// npm has its own names for these.
	npmSystem := strings.Replace(system, "windows", "win32", 1)
	cpu := strings.Replace(arch, "amd64", "x64", 1)
	npmName = fmt.Sprintf("mcptape-%s-%s", npmSystem, cpu)
	manifest := map[string]any{"os": []string{npmSystem}, "cpu": []string{cpu}, "preferUnplugged": true}
	return npmName, r.npmPackage(npmName, manifest, binary)
}

func (r *release) compile(system, arch string) (file, error) {
	name := "mcptape"
	if system == "windows" {
		name += ".exe"
	}
	path := filepath.Join(r.dir, name)
	ldflags := "-s -w -X main.version=" + r.version
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", path, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return file{}, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return file{}, err
	}
	return file{name, 0o755, content}, os.Remove(path)
}

func (r *release) archive(system, arch string, binary file) error {
	name := fmt.Sprintf("mcptape_%s_%s_%s", r.version, system, arch)
	files := append([]file{binary}, r.common...)
	if system == "windows" {
		return r.write(name+".zip", zipped(files))
	}
	return r.write(name+".tar.gz", tarGz("", files))
}

func (r *release) npmPackage(name string, manifest map[string]any, content ...file) error {
	maps.Copy(manifest, map[string]any{
		"name":        name,
		"version":     r.version,
		"license":     "MIT",
		"description": "A flight recorder and test kit for MCP servers.",
	})
	encoded, _ := json.MarshalIndent(manifest, "", "  ")
	files := slices.Concat([]file{{"package.json", 0o644, encoded}}, content, r.common)
	return r.write(fmt.Sprintf("npm/%s-%s.tgz", name, r.version), tarGz("package/", files))
}

func (r *release) write(name string, content []byte) error {
	fmt.Fprintf(&r.checksums, "%x  %s\n", sha256.Sum256(content), name)
	fmt.Println(filepath.Join(r.dir, name))
	return os.WriteFile(filepath.Join(r.dir, name), content, 0o644)
}

// thirdPartyNotices gathers the licences of Go and of the modules in the binary, which must be shipped with it.
func thirdPartyNotices() ([]byte, error) {
	const nameAndDir = "{{if .Standard}}Go\t{{.Root}}" +
		"{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}{{end}}"
	listed, err := exec.Command("go", "list", "-deps", "-f", nameAndDir, ".").Output()
	if err != nil {
		return nil, err
	}
	var notices []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		paths, _ := filepath.Glob(filepath.Join(dir, "L[Ii][Cc][Ee][Nn][SsCc][Ee]*"))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			notices = fmt.Appendf(notices, "== %s\n\n%s\n", module, text)
		}
	}
	return notices, nil
}
