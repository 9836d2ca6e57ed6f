package external

import (
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup holds a program and its descendants in a job object, whose
// processes Windows ends when tracker closes it or exits in any way.
type processGroup struct{ job windows.Handle }

// startProcessGroup starts a command in a new group.
func startProcessGroup(command *exec.Cmd, _ string) (*processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	group := &processGroup{job: job}
	if err := group.startProcess(command); err != nil {
		group.killAll()
		return nil, err
	}
	return group, nil
}

func (g *processGroup) startProcess(command *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	// Ctrl-C then reaches tracker alone, and is not mistaken for a crash of the program.
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := command.Start(); err != nil {
		return err
	}
	if err := g.assignProcess(command.Process.Pid); err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
		return err
	}
	return nil
}

func (g *processGroup) assignProcess(processID int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(processID))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(g.job, process)
}

// killAll is called once.
func (g *processGroup) killAll() { _ = windows.CloseHandle(g.job) }
