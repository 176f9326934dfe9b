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

// Executable returns a path to the running program, which stays valid if the program's file is replaced.
func Executable() (string, error) { return executableAt("/proc/self/exe") }

func executableAt(self string) (string, error) {
	if _, err := os.Stat(self); err == nil {
		return self, nil
	}
	// An otherwise empty container has no /proc. os.Executable would not help, because it reads /proc too.
	named, err := exec.LookPath(os.Args[0])
	if err != nil {
		return "", err
	}
	return filepath.Abs(named)
}

// allowedSyscalls lists what the Go runtime, glibc's threads and pipes need. None takes a path or a network address.
var allowedSyscalls = strings.Fields(`
	brk clock_gettime clock_nanosleep clone clone3 close epoll_create1 epoll_ctl epoll_pwait epoll_wait
	eventfd2 exit exit_group fcntl fstat futex getegid geteuid getgid getpid getppid getrandom getrusage
	gettid gettimeofday getuid madvise mmap mprotect munmap nanosleep pipe2 prctl pread64 read restart_syscall
	rseq rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield set_robust_list sigaltstack
	tgkill write`)

const maxDescriptors = 4096

// Confine asks the kernel to stop this process from opening files, making connections and starting programs,
// as far as the kernel supports that. memory is the limit that the worker's watchdog enforces, in bytes.
func Confine(memory int64) error {
	limit := func(resource int, value uint64) error {
		var current unix.Rlimit
		err := unix.Getrlimit(resource, &current)
		value = min(value, current.Max)
		return errors.Join(err, unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value}))
	}
	err := errors.Join(limit(unix.RLIMIT_CORE, 0), limit(unix.RLIMIT_NOFILE, maxDescriptors))
	if !raceDetector() {
		// The watchdog normally acts first. This limit stops a single huge allocation.
		const runtimeRoom = 512 << 20
		err = errors.Join(err, limit(unix.RLIMIT_DATA, uint64(2*memory+runtimeRoom)))
	}
	return errors.Join(err, landlock.V6.BestEffort().Restrict(), filterCalls())
}

// raceDetector reports whether the program was built with the race detector, which reserves terabytes of memory.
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
	names := slices.DeleteFunc(slices.Clone(allowedSyscalls), func(name string) bool {
		_, exists := machine.SyscallNames[name]
		return !exists
	})
	return seccomp.LoadFilter(seccomp.Filter{
		NoNewPrivs: true,
		Flag:       seccomp.FilterFlagTSync,
		Policy: seccomp.Policy{
			DefaultAction: seccomp.ActionErrno,
			Syscalls:      []seccomp.SyscallGroup{{Action: seccomp.ActionAllow, Names: names}},
		},
	})
}
