// Command release builds tracker's archives and their checksums in dist. Run it
// from the repository's root:
//
//	go run ./cmd/release v1.0.0
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || !regexp.MustCompile(`^v\d[\w.-]*$`).MatchString(os.Args[1]) {
		log.Fatal("usage: go run ./cmd/release VERSION, such as v1.0.0")
	}
	if err := writeRelease(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func writeRelease(version string) (err error) {
	stagingDirectory, err := os.MkdirTemp("", "tracker-release")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stagingDirectory)) }()
	directory := filepath.Join(stagingDirectory, "tracker")
	if err := errors.Join(os.MkdirAll("dist", 0o755), stageFiles(directory)); err != nil {
		return err
	}
	var checksums []byte
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			name, archive, err := buildArchive(directory, version, system, arch)
			if err == nil {
				err = os.WriteFile(filepath.Join("dist", name), archive, 0o644)
			}
			if err != nil {
				return err
			}
			checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
			log.Print("dist/", name)
		}
	}
	return os.WriteFile(filepath.Join("dist", "SHA256SUMS"), checksums, 0o644)
}

// stageFiles fills a directory with what every archive holds besides the program.
func stageFiles(directory string) error {
	for destination, source := range map[string]string{"configs": "configs", "docs": "docs", "completion": "cmd/completion"} {
		if err := os.CopyFS(filepath.Join(directory, destination), os.DirFS(source)); err != nil {
			return err
		}
	}
	for _, name := range []string{"README.md", "CHANGELOG.md", "schema.sql"} {
		text, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(filepath.Join(directory, name), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// buildArchive returns the name and bytes of one platform's archive of the directory.
func buildArchive(directory, version, system, arch string) (name string, archive []byte, err error) {
	program := "tracker"
	suffix := ".tar.gz"
	pack := packTar
	if system == "windows" {
		program = "tracker.exe"
		suffix = ".zip"
		pack = packZip
	}
	program = filepath.Join(directory, program)
	compile := exec.Command("go", "build", "-trimpath", "-buildvcs=true", "-o", program,
		"-ldflags", "-s -w -X example.com/tracker/cmd.version="+version, ".")
	compile.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	compile.Stderr = os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, fmt.Errorf("building for %s/%s: %w", system, arch, err)
	}
	var packed bytes.Buffer
	err = errors.Join(pack(&packed, os.DirFS(filepath.Dir(directory))), os.Remove(program))
	return fmt.Sprintf("tracker_%s_%s_%s%s", version, system, arch, suffix), packed.Bytes(), err
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
