package platform

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// Executable is this very program, even if its file has been replaced by a newer one.
func Executable() (string, error) { return executableAt("/proc/self/exe") }

func executableAt(self string) (string, error) {
	if _, err := os.Stat(self); err == nil {
		return self, nil
	}
	named, err := exec.LookPath(os.Args[0]) // An empty root has no /proc, which os.Executable reads too.
	if err != nil {
		return "", err
	}
	return filepath.Abs(named)
}

// needed lists the system calls of the Go runtime, of glibc's threads, and of pipes. None takes a path or an address.
var needed = strings.Fields(`brk clock_gettime clock_nanosleep clone clone3 close epoll_create1 epoll_ctl epoll_pwait epoll_wait
	eventfd2 exit exit_group fcntl fstat futex getegid geteuid getgid getpid getppid getrandom getrusage gettid gettimeofday getuid
	madvise mmap mprotect munmap nanosleep pipe2 prctl pread64 read restart_syscall rseq rt_sigaction rt_sigprocmask rt_sigreturn
	sched_getaffinity sched_yield set_robust_list sigaltstack tgkill write`)

const maxDescriptors = 4096

// Confine has the kernel refuse this process every file, connection and program, as far as it can. memory is the limit that its watchdog keeps, in bytes.
func Confine(memory int64) error {
	limit := func(resource int, value uint64) error {
		var current unix.Rlimit
		err := unix.Getrlimit(resource, &current)
		value = min(value, current.Max)
		return errors.Join(err, unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value}))
	}
	err := errors.Join(limit(unix.RLIMIT_CORE, 0), limit(unix.RLIMIT_NOFILE, maxDescriptors))
	if !raceDetector() {
		// The watchdog acts first. This is for one huge allocation.
		const runtimeRoom = 512 << 20
		err = errors.Join(err, limit(unix.RLIMIT_DATA, uint64(2*memory+runtimeRoom)))
	}
	return errors.Join(err, landlock.V6.BestEffort().Restrict(), filterCalls())
}

// raceDetector reports whether the program was built with it. It reserves terabytes.
func raceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return build != nil && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func filterCalls() error {
	machine, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	if machine != arch.X86_64 && machine != arch.AARCH64 {
		return errors.New("no list of system calls for " + machine.Name)
	}
	names := slices.DeleteFunc(slices.Clone(needed), func(name string) bool {
		_, exists := machine.SyscallNames[name]
		return !exists
	})
	return seccomp.LoadFilter(seccomp.Filter{
		NoNewPrivs: true, Flag: seccomp.FilterFlagTSync,
		Policy: seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{{Action: seccomp.ActionAllow, Names: names}}},
	})
}
