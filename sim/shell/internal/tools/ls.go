package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"oplab/internal/terminal/memfs"
)

type listing struct {
	*run
	long, all, almostAll, single, human, classify, reverse, bySize, recursive, color bool
	started                                                                          bool
}

func ls(f *pflag.FlagSet) action {
	var l listing
	f.BoolVarP(&l.long, "long", "l", false, "show each file's kind and size")
	f.BoolVarP(&l.all, "all", "a", false, "include names that start with a dot")
	f.BoolVarP(&l.almostAll, "almost-all", "A", false, "the same, without . and ..")
	f.BoolVarP(&l.single, "single-column", "1", false, "print one name on each line")
	f.BoolVarP(&l.human, "human-readable", "h", false, "show sizes such as 1.5K")
	f.BoolVarP(&l.classify, "classify", "F", false, "put / after a folder's name")
	f.BoolVarP(&l.reverse, "reverse", "r", false, "reverse the order")
	f.BoolVarP(&l.bySize, "by-size", "S", false, "put the largest first")
	f.BoolVarP(&l.recursive, "recursive", "R", false, "list the folders inside too")
	itself := f.BoolP("directory", "d", false, "list a folder itself, not what is in it")
	colored := colorFlag(f)
	return func(r *run) error {
		l.run = r
		l.color = colored(r)
		if len(r.operands) == 0 {
			r.operands = []string{"."}
		}
		var files, folders []memfs.Entry
		for _, name := range r.operands {
			entry, err := r.Files.Stat(name)
			entry.Name = name
			switch {
			case err != nil:
				r.warn("cannot access %s: %v", quote(name), err)
			case entry.IsDir && !*itself:
				folders = append(folders, entry)
			default:
				files = append(files, entry)
			}
		}
		l.show(l.sorted(files))
		for _, folder := range l.sorted(folders) {
			l.folder(folder.Name)
		}
		return nil
	}
}

func (l *listing) sorted(entries []memfs.Entry) []memfs.Entry {
	slices.SortFunc(entries, func(a, b memfs.Entry) int {
		if l.reverse {
			a, b = b, a
		}
		if l.bySize && a.Size != b.Size {
			return cmp.Compare(b.Size, a.Size)
		}
		return strings.Compare(a.Name, b.Name)
	})
	return entries
}

func (l *listing) folder(name string) {
	if l.started {
		l.print("\n")
	}
	l.started = true
	if l.recursive || len(l.operands) > 1 {
		l.print(label(name), ":\n")
	}
	entries, _ := l.Files.ReadDir(name)
	if l.all {
		entries = append(entries, memfs.Entry{Name: ".", IsDir: true}, memfs.Entry{Name: "..", IsDir: true})
	} else if !l.almostAll {
		entries = slices.DeleteFunc(entries, func(e memfs.Entry) bool { return e.Name[0] == '.' })
	}
	if l.long {
		const blockSize = 4096
		total := 0
		for _, entry := range entries {
			total += (entry.Size + blockSize - 1) / blockSize * blockSize
		}
		l.print("total ", l.size(total, 1024), "\n")
	}
	l.show(l.sorted(entries))
	for _, entry := range entries {
		if l.recursive && entry.IsDir && entry.Name != "." && entry.Name != ".." {
			l.folder(under(name, entry.Name))
		}
	}
}

// size formats a size as a number of units or, with -h, in a form such as 1.5K that is rounded up.
func (l *listing) size(bytes, unit int) string {
	if !l.human || bytes < 1024 {
		return strconv.Itoa(bytes / unit)
	}
	n, suffix := float64(bytes)/1024, "K"
	if n > 1023 {
		n, suffix = n/1024, "M"
	}
	if n <= 9.9 {
		return fmt.Sprintf("%.1f%s", math.Ceil(n*10)/10, suffix)
	}
	return fmt.Sprintf("%.0f%s", math.Ceil(n), suffix)
}

func (l *listing) show(entries []memfs.Entry) {
	names := make([]string, len(entries))
	widths := make([]int, len(entries))
	sizeWidth := 0
	for i, entry := range entries {
		names[i] = entry.Name
		if l.Columns > 0 {
			names[i] = quoteIfNeeded(entry.Name)
		}
		widths[i] = textWidth(names[i])
		names[i] = paint(l.color && entry.IsDir, "01;34", names[i])
		if l.classify && entry.IsDir {
			names[i] += "/"
			widths[i]++
		}
		sizeWidth = max(sizeWidth, len(l.size(entry.Size, 1)))
		l.started = true
	}
	if l.Columns > 0 && !l.long && !l.single {
		l.grid(names, widths)
		return
	}
	for i, entry := range entries {
		if l.long {
			mode := "-rw-r--r--"
			if entry.IsDir {
				mode = "drwxr-xr-x"
			}
			l.printf("%s 1 lab lab %*s ", mode, sizeWidth, l.size(entry.Size, 1))
		}
		l.print(names[i], "\n")
	}
}

// grid prints names down the columns, in as few rows as fit.
func (l *listing) grid(names []string, widths []int) {
	const spacing = 2
	for rows := 1; rows <= len(names); rows++ {
		var columns []int
		total := -spacing
		for column := range slices.Chunk(widths, rows) {
			columns = append(columns, slices.Max(column)+spacing)
			total += slices.Max(column) + spacing
		}
		if total >= l.Columns && rows < len(names) {
			continue
		}
		for row := range rows {
			for i, padding := row, 0; i < len(names); i += rows {
				l.print(strings.Repeat(" ", padding), names[i])
				padding = columns[i/rows] - widths[i]
			}
			l.print("\n")
		}
		return
	}
}
