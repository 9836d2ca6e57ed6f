package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"

	"example.com/tracker/internal/usererror"
)

const (
	applicationID = "TRCK"
	journalSuffix = "-journal"
)

// checkHeader refuses a file that is not a tracker file of a known format, or
// that cannot be locked. It passes one that is absent or holds nothing yet. It reads the bytes itself because
// merely opening another program's database with SQLite can change it.
//
// Closing a file drops the locks that this process holds on it, so checkHeader
// must not be called on a file with a transaction under way.
func checkHeader(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return usererror.Errorf("%w; name a tracker file that you can read", err)
	}
	defer func() { _ = file.Close() }()
	if err := probeLocking(file); err != nil {
		return newLockingError(path, err)
	}

	// Offsets are from https://sqlite.org/fileformat2.html#the_database_header.
	var header [100]byte
	n, err := io.ReadFull(file, header[:])
	if errors.Is(err, io.EOF) {
		return nil
	}
	// A large first write fills later pages before the header. It is under way,
	// or SQLite will roll it back.
	_, err = os.Stat(path + journalSuffix)
	hasJournal := err == nil
	if hasJournal && header == [100]byte{} {
		return nil
	}
	isSQLite := bytes.HasPrefix(header[:], []byte("SQLite format 3\x00"))
	switch format := int64(binary.BigEndian.Uint32(header[60:])); {
	case isSQLite && n < len(header):
		return newDamagedFileError(path)
	case !isSQLite || string(header[68:72]) != applicationID:
		return usererror.Errorf("%s is not a tracker file, and was left untouched; name a tracker file, or a new one", path)
	case format > int64(getLatestFormat()):
		return newFormatTooNewError(path, format)
	case format == 0:
		return newDamagedFileError(path)
	}

	// SQLite notices missing pages, but not a last page that is cut short.
	info, err := file.Stat()
	if err != nil {
		return err
	}
	pageSize := max(512, int64(binary.BigEndian.Uint16(header[16:])))
	if !hasJournal && info.Size()%pageSize != 0 {
		return newDamagedFileError(path)
	}
	return nil
}

func newDamagedFileError(path string) error {
	return usererror.Errorf("%s is truncated or damaged, and was left untouched; get it again, as a copy made by `tracker snapshot`", path)
}

func newFormatTooNewError(path string, format int64) error {
	return usererror.Errorf("%s has format %d, newer than the %d that this tracker knows, and was left untouched; upgrade tracker",
		path, format, getLatestFormat())
}
