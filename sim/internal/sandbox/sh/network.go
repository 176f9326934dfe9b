package sh

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// nameServer is the address of the cluster's DNS Service.
const nameServer = "10.96.0.10"

// callSteps is the cost of one call, which searches the cluster.
const callSteps = 20

func call(r *runner, host string, port int, path string) Response {
	r.spend(callSteps * bytesPerStep)
	response := r.system.Call(host, port, path)
	if response.Outcome == Unknown {
		abandon("a request to %s", host)
	}
	return response
}

// nslookup prints what BusyBox 1.28 prints. That is the version which the documentation of Kubernetes uses.
func nslookup(r *runner, args []string) int {
	_, hosts := parseFlags(args, "")
	if len(hosts) != 1 {
		abandonLine(args)
	}
	response := call(r, hosts[0], 0, "")
	r.print(fmt.Sprintf("Server:    %[1]s\nAddress 1: %[1]s kube-dns.kube-system.svc.cluster.local\n\n", nameServer))
	if response.Outcome == NoSuchHost {
		return r.fail(1, "nslookup: can't resolve '%s'", hosts[0])
	}
	r.print(fmt.Sprintf("Name:      %s\nAddress 1: %s %s\n", hosts[0], response.Address, response.Name))
	return 0
}

// get sends a request to the only operand of a command.
func get(r *runner, args, operands []string) (address *url.URL, port int, response Response) {
	if len(operands) != 1 {
		abandonLine(args)
	}
	text := operands[0]
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" {
		abandon("a request to %s", operands[0])
	}
	if port, err = strconv.Atoi(cmp.Or(address.Port(), "80")); err != nil || port == 0 {
		abandonLine(args)
	}
	response = call(r, address.Hostname(), port, cmp.Or(address.Path, "/"))
	if response.Outcome == Answered && response.Status == 0 {
		abandon("the server at %s", address.Host)
	}
	return address, port, response
}

// wget prints the messages of BusyBox.
func wget(r *runner, args []string) int {
	options, operands := parseFlags(args, "q O: T: timeout: spider")
	address, port, response := get(r, args, operands)
	report := func(format string, args ...any) {
		if !options.has("q") {
			r.stderr(fmt.Sprintf(format, args...) + "\n")
		}
	}
	if response.Outcome == NoSuchHost {
		return r.fail(1, "wget: bad address '%s'", address.Host)
	}
	report("Connecting to %s (%s:%d)", address.Host, response.Address, port)
	switch {
	case response.Outcome == TimedOut && options.has("T", "timeout"):
		return r.fail(1, "wget: download timed out")
	case response.Outcome != Answered:
		return r.fail(1, "wget: can't connect to remote host (%s): Connection %s", response.Address, response.Outcome)
	case response.Status >= http.StatusBadRequest:
		const format = "wget: server returned error: HTTP/1.1 %d %s"
		return r.fail(1, format, response.Status, http.StatusText(response.Status))
	case options.has("spider"):
		report("remote file exists")
		return 0
	}
	_, name := path.Split(address.Path)
	name = cmp.Or(options["O"], name, "index.html")
	const progress = "%-20s 100%% |********************************| %5d  0:00:00 ETA"
	if name == "-" {
		report("writing to stdout")
		r.print(response.Body)
		report(progress+"\nwritten to stdout", name, len(response.Body))
		return 0
	}
	write, err := create(r, name, false)
	if err != nil {
		return r.fail(1, "wget: can't open '%s': %v", name, err)
	}
	write(response.Body)
	report("saving to '%s'\n"+progress+"\n'%s' saved", name, path.Base(name), len(response.Body), name)
	return 0
}

// curl prints no progress meter.
func curl(r *runner, args []string) int {
	options, operands := parseFlags(args, "s silent S f fail L o: m: max-time: connect-timeout:")
	address, port, response := get(r, args, operands)
	fail := func(status int, format string, args ...any) int {
		if options.has("s", "silent") && !options.has("S") {
			return status
		}
		return r.fail(status, "curl: (%d) %s", status, fmt.Sprintf(format, args...))
	}
	switch host := address.Hostname(); {
	case response.Outcome == NoSuchHost:
		return fail(6, "Could not resolve host: %s", host)
	case response.Outcome == Refused:
		return fail(7, "Failed to connect to %s port %d after 0 ms: Could not connect to server", host, port)
	case response.Outcome == TimedOut:
		return fail(28, "Failed to connect to %s port %d: Connection timed out", host, port)
	case response.Status >= http.StatusBadRequest && options.has("f", "fail"):
		return fail(22, "The requested URL returned error: %d", response.Status)
	}
	write, err := create(r, cmp.Or(options["o"], "/dev/stdout"), false)
	if err != nil {
		return fail(23, "Failure writing output to destination")
	}
	r.spend(len(response.Body))
	write(response.Body)
	return 0
}
