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

// forgetFlags empties cobra's process-wide table of flags that complete, which it offers no way to do.
// Each entry keeps a whole finished command alive, discovery and all. Tab does not use the table.
func forgetFlags() {
	flagCompletionsLock.Lock()
	defer flagCompletionsLock.Unlock()
	clear(flagCompletions)
}
