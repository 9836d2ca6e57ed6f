package rows

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"

	"example.com/tracker/internal/usererror"
)

// OpenZip opens an archive, unless it would unzip to more than MaxInMemoryBytes.
// archive/zip holds each member to the size that it declares.
func OpenZip(location string, data []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, usererror.Errorf("%s: not a readable workbook or zip archive (%w); download it again, or save it as xlsx or CSV",
			location, err)
	}
	var size int64
	for _, member := range archive.File {
		size += int64(min(member.UncompressedSize64, MaxInMemoryBytes+1))
	}
	return archive, CheckBytes(location+", unzipped", size, MaxInMemoryBytes)
}

// IsWorkbook reports whether an archive is an xlsx file.
func IsWorkbook(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(member *zip.File) bool {
		return strings.HasPrefix(normalizePartName(member.Name), "xl/")
	})
}

// normalizePartName ignores the letter case and the path separator, in which writers differ.
func normalizePartName(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}
