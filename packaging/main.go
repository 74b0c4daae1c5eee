// Command packaging builds the release: an archive and an npm package for each
// platform, and their checksums. The same source and Go version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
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
	"time"
)

//go:embed launcher.cjs
var launcher []byte

type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

type release struct {
	version, dir string
	common       []file
	checksums    bytes.Buffer
}

func main() {
	r := &release{}
	flag.StringVar(&r.version, "version", "", "the version, such as 1.2.3")
	flag.StringVar(&r.dir, "o", "dist", "the folder to write to")
	platforms := flag.String("platforms", "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64", "what to build for")
	flag.Parse()
	log.SetFlags(0)
	if r.version = strings.TrimPrefix(r.version, "v"); !regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.]+)?$`).MatchString(r.version) {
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
		if r.common = append(r.common, file{name, 0o644, content}); err != nil {
			return err
		}
	}
	optional := map[string]string{}
	for _, platform := range platforms {
		name, err := r.buildPlatform(platform)
		if optional[name] = r.version; err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	installer, err := os.ReadFile("install.sh")
	return errors.Join(err,
		r.npmPackage("mcptape", map[string]any{"bin": map[string]string{"mcptape": "launcher.cjs"}, "optionalDependencies": optional}, file{"launcher.cjs", 0o755, launcher}),
		r.write("install.sh", installer), r.write("VERSION", []byte(r.version+"\n")), r.write("checksums.txt", r.checksums.Bytes()))
}

func (r *release) buildPlatform(platform string) (npmName string, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	binary, pack, suffix, npmSystem := file{name: "mcptape", mode: 0o755}, tarGz, ".tar.gz", system
	if system == "windows" {
		binary.name, pack, suffix, npmSystem = "mcptape.exe", zipped, ".zip", "win32"
	}
	built := filepath.Join(r.dir, binary.name)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X main.version="+r.version, "-o", built, ".")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := build.Run(); err != nil {
		return "", err
	}
	if binary.content, err = os.ReadFile(built); err != nil {
		return "", err
	}
	cpu := strings.Replace(arch, "amd64", "x64", 1)
	npmName = fmt.Sprintf("mcptape-%s-%s", npmSystem, cpu)
	return npmName, errors.Join(os.Remove(built),
		r.write(fmt.Sprintf("mcptape_%s_%s_%s%s", r.version, system, arch, suffix), pack("", append([]file{binary}, r.common...))),
		r.npmPackage(npmName, map[string]any{"os": []string{npmSystem}, "cpu": []string{cpu}, "preferUnplugged": true}, binary))
}

func (r *release) npmPackage(name string, manifest map[string]any, content file) error {
	maps.Copy(manifest, map[string]any{"name": name, "version": r.version, "license": "MIT", "description": "A flight recorder and test kit for MCP servers."})
	encoded, _ := json.MarshalIndent(manifest, "", "  ")
	return r.write(fmt.Sprintf("npm/%s-%s.tgz", name, r.version), tarGz("package/", append([]file{{"package.json", 0o644, encoded}, content}, r.common...)))
}

func (r *release) write(name string, content []byte) error {
	fmt.Fprintf(&r.checksums, "%x  %s\n", sha256.Sum256(content), name)
	fmt.Println(filepath.Join(r.dir, name))
	return os.WriteFile(filepath.Join(r.dir, name), content, 0o644)
}

// thirdPartyNotices gathers the licences of Go and of the modules in the binary, which ask to go with it.
func thirdPartyNotices() ([]byte, error) {
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}{{end}}", ".").Output()
	var notices []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		paths, _ := filepath.Glob(filepath.Join(dir, "L[Ii][Cc][Ee][Nn][SsCc][Ee]*"))
		for _, path := range paths {
			text, readErr := os.ReadFile(path)
			notices, err = fmt.Appendf(notices, "== %s\n\n%s\n", module, text), cmp.Or(err, readErr)
		}
	}
	return notices, err
}

var fileTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// tarGz and zipped write to memory, which cannot fail.
func tarGz(prefix string, files []file) []byte {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	for _, f := range files {
		_ = archive.WriteHeader(&tar.Header{Name: prefix + f.name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: fileTime})
		_, _ = archive.Write(f.content)
	}
	_, _ = archive.Close(), packer.Close()
	return out.Bytes()
}

func zipped(prefix string, files []file) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: prefix + f.name, Method: zip.Deflate, Modified: fileTime})
		_, _ = w.Write(f.content)
	}
	_ = archive.Close()
	return out.Bytes()
}
