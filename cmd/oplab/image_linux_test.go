package main

import (
	"bufio"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"oplab/internal/testutil/pgtest"
)

// image is a folder with the files and settings of the Dockerfile's last stage.
type image struct {
	t         *testing.T
	root      string
	user      int
	env, line []string
}

// newImage uses this test's own program in place of the program that the Dockerfile builds, and roots in place of the
// root certificates of the build stage.
func newImage(t *testing.T, roots []byte) image {
	dockerfile, err := os.ReadFile("../../Dockerfile")
	must(t, err)
	_, stage, _ := strings.Cut(string(dockerfile), "FROM scratch\n")
	program, err := os.Executable()
	must(t, err)
	im := image{t: t, root: t.TempDir(), env: []string{"OPLAB_TEST_MAIN=1"}}
	must(t, os.Chmod(im.root, 0o755))
	for line := range strings.Lines(stage) {
		switch instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " "); instruction {
		case "COPY":
			fields := strings.Fields(rest)
			switch from, to := fields[len(fields)-2], fields[len(fields)-1]; from {
			case "/out/oplab":
				im.copyProgram(program, to)
			case "/etc/ssl/certs/ca-certificates.crt":
				im.add(to, roots)
			default:
				must(t, os.Mkdir(filepath.Join(im.root, to), 0o755))
			}
			if _, owner, isOwned := strings.Cut(rest, "--chown="); isOwned {
				im.chown(fields[len(fields)-1], owner)
			}
		case "USER":
			_, err = fmt.Sscanf(rest, "%d", &im.user)
		case "ENV":
			im.env = append(im.env, rest)
		case "ENTRYPOINT", "CMD":
			var words []string
			err = json.Unmarshal([]byte(rest), &words)
			im.line = append(im.line, words...)
		}
		must(t, err)
	}
	if os.Geteuid() != 0 { // This user owns all the files, so only the mode stops the server from writing here.
		must(t, os.Chmod(im.root, 0o555))
		t.Cleanup(func() { must(t, os.Chmod(im.root, 0o755)) })
	}
	return im
}

func (im image) add(path string, data []byte) {
	must(im.t, os.MkdirAll(filepath.Join(im.root, filepath.Dir(path)), 0o755))
	must(im.t, os.WriteFile(filepath.Join(im.root, path), data, 0o755))
}

// copyProgram copies a program and its shared libraries. The Dockerfile's static build needs no libraries, but takes
// minutes.
func (im image) copyProgram(from, to string) {
	listing, _ := exec.CommandContext(im.t.Context(), "ldd", from).Output() // It fails on a static program.
	files := map[string]string{to: from}
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(listing), -1) {
		files[library] = library
	}
	for to, from := range files {
		data, err := os.ReadFile(from)
		must(im.t, err)
		im.add(to, data)
	}
}

// chown changes the owner of a path in the image, if the test runs as root. owner starts with USER:GROUP.
func (im image) chown(path, owner string) {
	if os.Geteuid() == 0 {
		must(im.t, exec.CommandContext(im.t.Context(), "chown", "-R", strings.Fields(owner)[0], im.root+path).Run())
	}
}

// startServer runs the image's command on a free loopback port.
// A user other than root needs a user namespace for chroot.
func (im image) startServer(args ...string) serverProcess {
	args = slices.Concat(im.line[1:], args, []string{"--addr", "127.0.0.1:0"})
	cmd := exec.CommandContext(im.t.Context(), im.line[0], args...)
	cmd.Env = im.env
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: im.root}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(im.user), Gid: uint32(im.user)}
	} else {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: im.user, HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: im.user, HostID: os.Getegid(), Size: 1}}
	}
	output, err := cmd.StdoutPipe()
	must(im.t, err)
	cmd.Stderr = cmd.Stdout
	err = cmd.Start()
	if os.IsPermission(err) && os.Getenv("CI") == "" {
		im.t.Skip("this user may not use chroot: ", err)
	}
	must(im.t, err)
	im.t.Cleanup(func() { _ = cmd.Wait() })
	return serverProcess{Cmd: cmd, t: im.t, log: bufio.NewScanner(output), client: &http.Client{}}
}

// waitUntilReady waits until the server listens and has logged the texts, in any order.
func (r serverProcess) waitUntilReady(texts ...string) serverProcess {
	const greeting = "Operator Lab is at "
	var log string
	for _, text := range append(texts, greeting) {
		for !strings.Contains(log, text) {
			if !r.log.Scan() || strings.Contains(r.log.Text(), "ERROR") {
				r.t.Fatalf("it never logged %q:\n%s%s", text, log, r.log.Text())
			}
			log += r.log.Text() + "\n"
		}
	}
	r.site = regexp.MustCompile(greeting + `(\S+)`).FindStringSubmatch(log)[1]
	return r.discardLog()
}

func TestTheImageErasesOldProgressAndMergesLargeLessons(t *testing.T) {
	skipIfShort(t)
	im := newImage(t, nil)
	saveLesson(t, filepath.Join(im.root, "data", "lessons"), ownLesson)
	data := filepath.Join(im.root, "data", "oplab")
	must(t, os.CopyFS(data, os.DirFS("../../web/testdata/format-3")))
	db, err := sql.Open("sqlite", filepath.Join(data, "oplab.db"))
	must(t, err)
	_, err = db.ExecContext(t.Context(), `
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 29999)
		INSERT INTO lessons SELECT printf('%064d', i / 20), 'lesson ' || (i % 20), 'step', 1, randomblob(100) FROM n`)
	must(t, err)
	must(t, db.Close())
	im.chown("/data", fmt.Sprint(im.user))
	server := im.startServer("--lessons", "/data/lessons").waitUntilReady("old progress was erased")

	var browsers []serverProcess
	for _, name := range []string{"laptop", "phone"} {
		jar, _ := cookiejar.New(nil)
		browser := server.as(jar)
		browser.checkPage("lessons/mine/two", "The second")
		var noise strings.Builder
		for noise.Len() < 150_000 {
			noise.WriteString(rand.Text())
		}
		must(t, browser.upload("workspace/mine/file?path=/home/lab/noise.txt", noise.String()))
		browser.enter("kubectl create configmap "+name, name+" created")
		browsers = append(browsers, browser)
	}
	_, page := browsers[0].post("progress/link", "")
	browsers[1].post(regexp.MustCompile(`progress/link/\w+`).FindString(page), "")
	browsers[0].enter("kubectl get configmaps -o name", "configmap/phone")
	browsers[0].checkPage("progress", "Switch to this copy")
	browsers[1].post("progress/erase", "")
}

func (r serverProcess) upload(path, text string) error {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPut, r.site+path, strings.NewReader(text))
	if err != nil {
		return err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return nil
}

func TestTheImageVerifiesPostgreSQLsCertificate(t *testing.T) {
	database := pgtest.NewServer(t)
	flags := []string{"--data", database.URL + "?sslmode=verify-full", "--teacher-key", "k"}
	im := newImage(t, database.Authority)
	im.startServer(flags...).waitUntilReady().checkPage("readyz", "ok")

	im.add("/etc/ssl/certs/ca-certificates.crt", nil)
	im.startServer(flags...).waitForLog("certificate signed by unknown authority")
}
