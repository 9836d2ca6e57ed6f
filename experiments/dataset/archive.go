package dataset

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
)

// findInZip finds the table in a workbook, or in the only data file of an archive.
func (f tableFinder) findInZip(location string, content io.Reader) (*table.Layout, error) {
	data, err := rows.ReadAll(location, content, rows.MaxInMemoryBytes)
	if err != nil {
		return nil, err
	}
	archive, err := rows.OpenZip(location, data)
	switch {
	case err != nil:
		return nil, err
	case rows.IsWorkbook(archive):
		return f.findInWorkbook(location, archive)
	case f.isInArchive:
		return nil, usererror.Errorf("%s is an archive within an archive; unzip it, and name a file in it", location)
	}
	f.isInArchive = true
	return f.findInArchive(location, slices.DeleteFunc(slices.Clone(archive.File), isAuxiliaryFile))
}

// isAuxiliaryFile reports whether an archive's member cannot be a data file, by its name.
func isAuxiliaryFile(member *zip.File) bool {
	name := strings.ToLower(path.Base(member.Name))
	dataExtensions := []string{"", ".csv", ".tsv", ".txt", ".dat", ".tab", ".prn", ".xlsx", ".xlsm", ".xls", ".zip"}
	isDocumentation := strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "licen")
	isHidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasPrefix(member.Name, "__MACOSX/")
	return member.FileInfo().IsDir() || isDocumentation || isHidden || name == "mimetype" ||
		!slices.Contains(dataExtensions, path.Ext(name))
}

func (f tableFinder) findInArchive(location string, members []*zip.File) (*table.Layout, error) {
	const maxInspectedCount = 20
	if len(members) == 1 {
		return f.findInMember(location, members[0])
	}
	var layout *table.Layout
	var memberErr error
	var dataFileNames []string
	for _, member := range members {
		if len(members) <= maxInspectedCount {
			memberLayout, err := f.findInMember(location, member)
			if errors.Is(err, table.ErrNoData) || err == nil && !memberLayout.HasNumbers() {
				continue
			}
			layout, memberErr = memberLayout, err
		}
		dataFileNames = append(dataFileNames, fmt.Sprintf("%q", member.Name))
	}
	switch len(dataFileNames) {
	case 0:
		return nil, usererror.Errorf(
			"%s: the archive has no CSV, TSV or xlsx file with dated rows; save the data in one of those formats",
			location,
		)
	case 1:
		return layout, memberErr
	}
	return nil, usererror.Errorf("%s: the archive has several data files; unzip it, and name those that you need:%s",
		location, textformat.IndentLines(dataFileNames))
}

func (f tableFinder) findInMember(archiveLocation string, member *zip.File) (*table.Layout, error) {
	location := archiveLocation + "/" + member.Name
	content, err := member.Open() // in memory, so it needs no closing
	if err != nil {
		return nil, usererror.Errorf("%s: %w; unzip the archive, and name the file", location, err)
	}
	return f.findInFile(location, content)
}
