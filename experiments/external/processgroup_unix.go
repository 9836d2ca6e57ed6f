//go:build unix

package external

import (
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript waits for the end of its input, which comes when tracker exits in
// any way, even by SIGKILL. It then removes a directory and kills its process group.
const watchdogScript = `trap '' HUP INT TERM; read -r line; rm -rf -- "$1"; kill -s KILL 0`

// processGroup holds a program and its descendants, none of which outlives tracker.
type processGroup struct {
	// watchdog leads the group, so the group's id is not reused before killAll waits for it.
	watchdog      *exec.Cmd
	watchdogInput io.Closer
}

// startProcessGroup starts a command in a new group. If tracker is killed, temporaryDirectory is removed.
func startProcessGroup(command *exec.Cmd, temporaryDirectory string) (*processGroup, error) {
	group := &processGroup{watchdog: exec.Command("/bin/sh", "-c", watchdogScript, "tracker-watchdog", temporaryDirectory)}
	group.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if group.watchdogInput, err = group.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if err := group.watchdog.Start(); err != nil {
		return nil, err
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.watchdog.Process.Pid}
	if err := command.Start(); err != nil {
		group.killAll()
		return nil, err
	}
	return group, nil
}

// killAll is called once.
func (g *processGroup) killAll() {
	_ = syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL) // fails only if the group is empty
	_ = g.watchdogInput.Close()
	_ = g.watchdog.Wait() // reports the signal
}
