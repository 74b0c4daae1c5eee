package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"time"
)

// fileTime is fixed, so that a build can be reproduced.
var fileTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// tarGz and zipped write to memory, which cannot fail.
func tarGz(prefix string, files []file) []byte {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	for _, f := range files {
		header := &tar.Header{Name: prefix + f.name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: fileTime}
		_ = archive.WriteHeader(header)
		_, _ = archive.Write(f.content)
	}
	_ = archive.Close()
	_ = packer.Close()
	return out.Bytes()
}

func zipped(files []file) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: fileTime})
		_, _ = w.Write(f.content)
	}
	_ = archive.Close()
	return out.Bytes()
}
