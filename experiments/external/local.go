package external

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
)

// maxProgramBytes limits the files of one program, which are stored in the tracker file.
const maxProgramBytes = 64 << 20

// NewLocalRunner reads the files of a program that a config file declares, and
// returns its runner. Relative paths start in directory. The files are those at
// filePaths, and those that the estimator or the command's arguments name.
//
// The runner's program refers to them by relative names, and runs on a copy of
// them, so its key covers all that it can read by a relative path.
func (h *Host) NewLocalRunner(
	declared domain.Program, filePaths []string, directory string, task domain.Task,
) (*Runner, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	files := &fileCollector{directory: directory, sourcePaths: map[string]string{}}
	for _, filePath := range filePaths {
		if _, err := files.addPath(filePath); err != nil {
			return nil, err
		}
	}
	runner := &Runner{host: h, program: &declared, task: task, isLocal: true}
	if declared.Estimator != "" {
		declared.Estimator, err = files.addEstimator(declared.Estimator)
	} else {
		declared.Command, runner.executablePath, err = files.addCommand(declared.Command)
	}
	if err != nil {
		return nil, err
	}
	declared.Files, err = files.readFiles()
	return runner, err
}

// fileCollector gives each of a program's files its stored name.
type fileCollector struct {
	directory   string
	sourcePaths map[string]string // by stored name
	byteCount   int64
}

// resolvePath returns a path's absolute form and its stored name, which is the base name for one outside the directory.
func (c *fileCollector) resolvePath(written string) (sourcePath, name string, isInside bool) {
	sourcePath = filepath.Clean(strings.ReplaceAll(written, `\`, "/")) // as written on Windows
	if !filepath.IsAbs(sourcePath) {
		sourcePath = filepath.Join(c.directory, sourcePath)
	}
	if relative, err := filepath.Rel(c.directory, sourcePath); err == nil && filepath.IsLocal(relative) {
		return sourcePath, filepath.ToSlash(relative), true
	}
	return sourcePath, filepath.Base(sourcePath), false
}

func (c *fileCollector) isRegularFile(written string) bool {
	sourcePath, _, _ := c.resolvePath(written)
	info, err := os.Stat(sourcePath)
	return err == nil && info.Mode().IsRegular()
}

// addPath adds a file or a directory, and returns its stored name.
func (c *fileCollector) addPath(written string) (string, error) {
	sourcePath, name, _ := c.resolvePath(written)
	err := c.addTree(sourcePath, name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; a relative path starts in the config's directory", err)
	}
	return name, err
}

func (c *fileCollector) addTree(sourcePath, name string) error {
	info, err := os.Stat(sourcePath)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return c.addDirectory(sourcePath, name)
	case c.sourcePaths[name] == sourcePath:
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", sourcePath)
	case c.sourcePaths[name] != "":
		return fmt.Errorf("%s and %s would both be stored as %s; rename one", c.sourcePaths[name], sourcePath, name)
	}
	c.sourcePaths[name] = sourcePath
	if c.byteCount += info.Size(); c.byteCount > maxProgramBytes {
		return fmt.Errorf("with %s, the model's files exceed the limit of %d MB; "+
			"let its code open a large file by an absolute path", sourcePath, maxProgramBytes>>20)
	}
	return nil
}

// addDirectory leaves out hidden entries, which may hold secrets, and Python's caches.
func (c *fileCollector) addDirectory(sourcePath, name string) error {
	if name == "." {
		return errors.New("files names the config's own directory, which changes with every run; list the model's files")
	}
	entries, err := os.ReadDir(sourcePath)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__" {
			continue
		}
		if err := c.addTree(filepath.Join(sourcePath, entry.Name()), path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// addEstimator adds the file of "file.py:Class", or the module or package of "module.Class" if it is in the directory.
func (c *fileCollector) addEstimator(estimator string) (string, error) {
	if filePath, className, isFile := strings.Cut(estimator, ".py:"); isFile {
		name, err := c.addPath(filePath + ".py")
		return name + ":" + className, err
	}
	packageName, _, _ := strings.Cut(strings.ReplaceAll(estimator, ":", "."), ".")
	var err error
	if c.isRegularFile(packageName + "/__init__.py") {
		_, err = c.addPath(packageName)
	} else if c.isRegularFile(packageName + ".py") {
		_, err = c.addPath(packageName + ".py")
	}
	return estimator, err
}

// addCommand adds the files among a command's words, and returns the words with their stored names.
// An interpreter that is given by its path is not stored, and executablePath is that path.
func (c *fileCollector) addCommand(command []string) (stored []string, executablePath string, err error) {
	stored = slices.Clone(command)
	hasScript := false
	for i, word := range command {
		sourcePath, name, isInside := c.resolvePath(word)
		switch {
		case i == 0 && !strings.ContainsAny(word, `/\`):
		case i == 0 && c.sourcePaths[name] != sourcePath && (!isInside && filepath.IsAbs(word) || isSymbolicLink(sourcePath)):
			executablePath = sourcePath
			stored[0] = filepath.Base(sourcePath)
		case i == 0:
			_, err = c.addPath(word)
			stored[0] = "./" + name
			hasScript = true
		case hasScript && filepath.IsAbs(word) && c.sourcePaths[name] != sourcePath: // such as a log, or large data
		case c.isRegularFile(word):
			hasScript = true
			stored[i], err = c.addPath(word)
		}
		if err != nil {
			return nil, "", err
		}
	}
	return stored, executablePath, nil
}

func isSymbolicLink(filePath string) bool {
	info, err := os.Lstat(filePath)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func (c *fileCollector) readFiles() ([]domain.ProgramFile, error) {
	var files []domain.ProgramFile
	for _, name := range slices.Sorted(maps.Keys(c.sourcePaths)) {
		content, err := os.ReadFile(c.sourcePaths[name])
		if err != nil {
			return nil, err
		}
		files = append(files, domain.ProgramFile{Name: name, Content: content})
	}
	return files, nil
}
