package sh

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// input returns the text of a command's files, or else its standard input. It reports the files that it cannot read.
func input(r *runner, name string, files []string) (text string, status int) {
	if len(files) == 0 && r.stdin != nil {
		return *r.stdin, 0
	}
	if len(files) == 0 && r.system.HasInput() {
		return "", wait(r, name, Blocked)
	}
	for _, file := range files {
		data, err := readFile(r, file)
		if err != nil {
			status = complain(r, "%s: can't open '%s': %v", "%s: %s: %v", name, file, err)
		}
		text += data
	}
	return text, status
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

func cat(r *runner, args []string) int {
	_, files := parseFlags(args, "")
	text, status := input(r, "cat", files)
	r.print(text)
	return status
}

var bareCount = regexp.MustCompile(`^-(\d+)$`)

// lineCount reads the flags of head or tail, which take one file at most. It reads -5 as -n 5.
func lineCount(args []string, known string) (count int, options flags, files []string) {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = bareCount.ReplaceAllString(arg, "-n$1")
	}
	options, files = parseFlags(args, known)
	count, err := strconv.Atoi(cmp.Or(options["n"], "10"))
	if err != nil || count < 0 || len(files) > 1 {
		abandonLine(args)
	}
	return count, options, files
}

func head(r *runner, args []string) int {
	count, _, files := lineCount(args, "n:")
	text, status := input(r, "head", files)
	lines := linesOf(text)
	r.print(strings.Join(lines[:min(count, len(lines))], ""))
	return status
}

func tail(r *runner, args []string) int {
	count, options, files := lineCount(args, "n: f F")
	follows := options.has("f", "F") && len(files) == 1
	var file File
	if len(files) == 0 {
		file.Data, _ = input(r, "tail", nil)
	} else if found, err := r.system.Read(r.resolve(files[0])); !failed(err) && !found.Denied {
		file = found
	} else {
		err = cmp.Or(err, ErrPermission)
		complain(r, "tail: can't open '%s': %v", "tail: cannot open '%s' for reading: %v", files[0], err)
		if !options.has("F") {
			return 1
		}
	}
	lines := linesOf(file.Data)
	skipped := max(0, len(lines)-count)
	if strings.HasPrefix(options["n"], "+") {
		skipped = min(max(0, count-1), len(lines))
	}
	r.print(strings.Join(lines[skipped:], ""))
	if !follows {
		return 0
	}
	r.Follows = r.resolve(files[0])
	r.Offset = file.Dropped + len(file.Data)
	return wait(r, "tail -f", Blocked)
}

// follow prints what has been added to the file that tail follows.
func follow(r *runner) {
	file, _ := r.system.Read(r.Follows) // A file that is missing counts as empty.
	size := file.Dropped + len(file.Data)
	if size < r.Offset { // The file has been replaced.
		r.Offset = 0
	}
	r.print(file.Data[max(0, r.Offset-file.Dropped):])
	r.Offset = size
}

// basicOperators turns a basic regular expression into an extended one.
var basicOperators = strings.NewReplacer(
	`\|`, `|`, `\(`, `(`, `\)`, `)`, `\+`, `+`, `\?`, `?`, `\{`, `{`, `\}`, `}`,
	`|`, `\|`, `(`, `\(`, `)`, `\)`, `+`, `\+`, `?`, `\?`, `{`, `\{`, `}`, `\}`,
)

func grep(r *runner, args []string) int {
	options, operands := parseFlags(args, "q i v c E F")
	if len(operands) == 0 || len(operands) > 2 || isCostly(operands[0]) {
		abandonLine(args)
	}
	source := operands[0]
	if options.has("F") {
		source = regexp.QuoteMeta(source)
	} else if !options.has("E") {
		source = basicOperators.Replace(source)
	}
	if options.has("i") {
		source = "(?i)" + source
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		abandonLine(args)
	}
	text, status := input(r, "grep", operands[1:])
	if status != 0 {
		return 2
	}
	r.spend(len(text))
	var found []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); pattern.MatchString(line) != options.has("v") {
			found = append(found, line+"\n")
		}
	}
	if options.has("c") {
		r.print(strconv.Itoa(len(found)) + "\n")
	} else if !options.has("q") {
		r.print(strings.Join(found, ""))
	}
	return statusOf(len(found) > 0)
}

// isCostly reports whether a pattern is long, or may have a counted repetition, which can stand for a long pattern.
func isCostly(pattern string) bool { return len(pattern) > 256 || strings.Contains(pattern, "{") }

func sortLines(r *runner, args []string) int {
	_, files := parseFlags(args, "")
	text, status := input(r, "sort", files)
	if text != "" {
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		slices.Sort(lines)
		r.print(strings.Join(lines, "\n") + "\n")
	}
	return status
}

func rev(r *runner, args []string) int {
	_, files := parseFlags(args, "")
	text, status := input(r, "rev", files)
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		letters := []rune(line)
		slices.Reverse(letters)
		if ended {
			letters = append(letters, '\n')
		}
		r.print(string(letters))
	}
	return status
}

func wc(r *runner, args []string) int {
	options, files := parseFlags(args, "l c")
	if len(options) != 1 || len(files) > 1 {
		abandonLine(args)
	}
	text, status := input(r, "wc", files)
	count := len(text)
	if options.has("l") {
		count = strings.Count(text, "\n")
	}
	if status == 0 {
		r.print(strings.Join(append([]string{strconv.Itoa(count)}, files...), " ") + "\n")
	}
	return status
}

func tee(r *runner, args []string) int {
	options, files := parseFlags(args, "a")
	text, status := input(r, "tee", nil)
	for _, file := range files {
		r.spend(len(text))
		if write, err := create(r, file, options.has("a")); err != nil {
			status = r.fail(1, "tee: %s: %v", file, err)
		} else {
			write(text)
		}
	}
	r.print(text)
	return status
}
