package kubectl

import (
	"sync"
	_ "unsafe" // For go:linkname.

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:linkname flagCompletions github.com/spf13/cobra.flagCompletionFunctions
var flagCompletions map[*pflag.Flag]cobra.CompletionFunc

//go:linkname flagCompletionsLock github.com/spf13/cobra.flagCompletionMutex
var flagCompletionsLock *sync.RWMutex

// forgetFlags empties cobra's table of completion functions, so that finished commands can be garbage collected.
// The lab's Tab completion does not use the table, so emptying it does not affect a command that is still running.
//
// The table is a private global map. The constructors of kubectl's get, apply, patch and other commands always add
// their flags to it. An entry can keep the command's options alive, and through them the client and its discovery data:
// about 230 kB for one kubectl apply. That is harmless in a process that runs one command, but this process runs many.
//
// The go:linkname directives above are the only way to avoid this leak:
//   - cobra has no function that removes or replaces an entry, and no setting that turns the table off.
//   - A command cannot be built once and used again, because its private options keep the state of the last run.
//   - Clearing a finished command's flags would make each entry smaller, but the table would still grow.
//
// When you upgrade cobra, check that both variables still have these names and types, because the compiler does not.
// TestAFinishedCommandKeepsNoMemory in package shell fails if the leak returns.
func forgetFlags() {
	flagCompletionsLock.Lock()
	defer flagCompletionsLock.Unlock()
	clear(flagCompletions)
}
