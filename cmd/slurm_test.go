//go:build linux

package cmd

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestRealSlurm needs root, Debian's slurm-wlm and munge, and a host name that
// resolves to loopback:
//
//	TRACKER_SLURM=1 go test ./cmd -run TestRealSlurm -v
func TestRealSlurm(t *testing.T) {
	if os.Getenv("TRACKER_SLURM") == "" {
		t.Skip("set TRACKER_SLURM=1 to start a Slurm cluster on loopback")
	}
	w := startSlurm(newWorkspace(t))
	study := []string{"ae_sweep", "--set", "epochs=3", "--set", `name=it's $HOME "%j"`}
	expectedResults := w.computeExpectedResults(study...)
	const db = `it's 100%j $HOME/study %a.db`
	w.requireNoError(os.Mkdir(w.getPath(`it's 100%j $HOME`), 0o700))
	submit := append([]string{"submit", "--db", db, "--shards", "4", "--sbatch=--time=5", `--sbatch=--comment=it's "a" #1`}, study...)

	w.requireNoError(os.WriteFile(w.getPath("fail"), nil, 0o600))
	w.assertExit(1, "the same command runs what is missing", append(submit, "--wait")...)
	missing := w.assertSubsetOf(expectedResults, db)
	if missing == 0 || missing > len(expectedResults)/2 {
		t.Fatalf("one failed task of four left %d of %d runs missing", missing, len(expectedResults))
	}
	if !w.hasFile(db + ".slurm/1/task-0.log") {
		t.Error("the tasks' logs are not in their directory")
	}

	// A stopped partition keeps the jobs in the queue.
	w.requireNoError(os.Remove(w.getPath("fail")))
	w.requireNoError(w.newCommand("scontrol", "update", "PartitionName=p", "State=DOWN").Run())
	w.assertExit(0, fmt.Sprintf("%d runs to do, in 1 task\n", missing), submit...)
	w.assertExit(2, "still queued or running", submit...)
	w.waitForOutput(`it's "a" #1`, "squeue", "--noheader", "--format=%k")
	w.requireNoError(w.newCommand("scontrol", "update", "PartitionName=p", "State=UP").Run())
	w.waitForOutput("", "squeue", "--noheader")
	w.assertEqualTo(expectedResults, db)
	w.assertExit(0, "Nothing to submit", submit...)
}

const slurmConfig = `ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=DIR/munge.sock
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/ctld.pid
SlurmdPidFile=DIR/d.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
TaskProlog=DIR/prolog
NodeName=HOST NodeAddr=127.0.0.1 CPUs=1
PartitionName=p Nodes=ALL Default=YES
`

// failingProlog makes task 2 fail as long as the file "fail" exists.
const failingProlog = `#!/bin/sh
[ "$SLURM_ARRAY_TASK_ID" != 2 ] || [ ! -e DIR/fail ]
`

// startSlurm starts a cluster of one node, which ends with the test.
func startSlurm(w workspace) workspace {
	host, err := os.Hostname()
	w.requireNoError(err)
	host, _, _ = strings.Cut(host, ".")
	fill := strings.NewReplacer("HOST", host, "DIR", w.directory)
	w.requireNoError(os.WriteFile(w.getPath("slurm.conf"), []byte(fill.Replace(slurmConfig)), 0o600))
	w.requireNoError(os.WriteFile(w.getPath("prolog"), []byte(fill.Replace(failingProlog)), 0o700))
	w.requireNoError(os.Mkdir(w.getPath("state"), 0o700))
	w.requireNoError(os.Mkdir(w.getPath("spool"), 0o700))
	w.environment = append(w.environment, "SLURM_CONF="+w.getPath("slurm.conf"))
	w.requireNoError(w.newCommand("mungekey", "-c", "-k", w.getPath("munge.key")).Run())
	w.startDaemon("munged", "-F", "-f", "--key-file="+w.getPath("munge.key"), "--socket="+w.getPath("munge.sock"),
		"--pid-file="+w.getPath("munge.pid"), "--seed-file="+w.getPath("munge.seed"))
	w.waitForOutput("munge.sock", "ls", "munge.sock")
	w.startDaemon("slurmctld", "-D")
	w.startDaemon("slurmd", "-D")
	w.waitForOutput("idle", "sinfo", "--noheader", "--format=%t")
	return w
}

func (w workspace) startDaemon(program string, args ...string) {
	cmd := w.newCommand(program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	w.requireNoError(cmd.Start())
	w.Cleanup(func() { _ = cmd.Wait() }) // it reports the signal
}

// waitForOutput repeats a command until its first line is the expected one.
func (w workspace) waitForOutput(expected, program string, args ...string) {
	w.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(300 * time.Millisecond) {
		out, err := w.newCommand(program, args...).Output()
		if line, _, _ := strings.Cut(string(out), "\n"); err == nil && line == expected {
			return
		}
		if time.Now().After(deadline) {
			w.Fatalf("%s still gives %q (%v), not %q", program, out, err, expected)
		}
	}
}
