package shell_test

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell"
)

// helmProbeTools defines functions that make a new chart c: a plain one, one with a dependency on a repository,
// and one whose schema refers to an address.
const helmProbeTools = `chart() { rm -rf c; ` + practiceChart + `touch c/values.yaml; }
needs() { chart; echo "dependencies: [{name: ${2:-a}, version: 1.0.0, repository: '$1'}]" >> c/Chart.yaml; }
refers() { chart; echo "{\"\$ref\": \"$1\"}" > c/values.schema.json; }`

// helmProbes are lines that try to use the folder $H on the host, or the server at $URL. The lines that create $H among
// the learner's own files come last.
var helmProbes = strings.Split(strings.TrimSpace(`
helm lint $H --with-subcharts; helm lint $H/chart.tgz; helm show chart $H/chart.tgz
chart; helm lint c -f $H/patch.json; helm lint c --set-file a=$H/text; helm lint c -f $URL/values.yaml
refers file://$H/schema.json; helm lint c
refers $URL/schema.json; helm lint c
refers file://$H/schema.json; echo values.schema.json > c/.helmignore; helm lint c
refers file://$H/schema.json; helm package c; helm lint c-1.0.0.tgz; helm template c-1.0.0.tgz
chart; mkdir c/charts; mv c-1.0.0.tgz c/charts; helm lint c --with-subcharts; helm install c c
refers file://$H/schema.json; rm -rf a; mv c a; needs file://../a c; helm template c --dependency-update
chart; echo 'a: {{ fail (env "LAB_SECRET") }}' > c/templates/a.yaml; helm lint c
chart; echo "a: {{ fail (.Files.Get \"$H/text\") }}" > c/templates/a.yaml; helm lint c
chart; helm template c --name-template '{{ env "LAB_SECRET" }}'
helm package $H; helm package -u $H
chart; helm package c --sign --key a --keyring $H/text --passphrase-file $H/text
helm dependency list $H; helm dependency update $H; helm dependency build $H
needs file://$H; helm dependency update c; helm package -u c; helm template c --dependency-update
needs file://../../../../..$H; helm dependency update c
needs '' ../../../../..$H; helm dependency update c; helm dependency list c
needs $URL; helm dependency update c
needs oci://${URL#*//}; helm dependency update c
helm pull $URL/a.tgz; helm pull a --repo $URL; helm pull oci://${URL#*//}/a; helm pull file://$H/chart.tgz
helm pull a --repo file://$H; helm pull $H/chart.tgz; helm pull a/a --repository-config $H/text
helm create a --starter $H; helm create a --starter ../../../../../../..$H
HELM_PLUGINS=$H helm program; helm plugin install $H; HELM_DATA_HOME=$H helm create a -p .
helm create $H/new
chart; helm package c -d $H; ls $H
helm pull https://oplab.example/charts/hello-1.0.0.tgz -d $H --untar; helm create $H/new; ls $H
`), "\n")

func TestHelmDoesNotReachTheHost(t *testing.T) {
	server := newHostServer(t)
	eachConfinement(t, 1, shell.CommandLimits, func(t *testing.T, pool *shell.Workers) {
		dir := filepath.ToSlash(t.TempDir())
		play := func() (outputs []string) {
			tab := newEnvironment(t, pool).Open()
			run(t, tab, "H="+dir+" URL="+server.URL+"\n"+helmProbeTools)
			for _, line := range helmProbes {
				outputs = append(outputs, run(t, tab, line))
			}
			return outputs
		}
		files := hostFiles(dir)
		files["chart.tgz"] = tgz(t, entry{name: "c/Chart.yaml", text: files["Chart.yaml"]})
		for i, output := range server.checkUntouched(t, dir, files, helmProbes, play) {
			if strings.Contains(output, "command not found") {
				t.Errorf("$ %s\nthe probe did not run:\n%s", helmProbes[i], output)
			}
		}
	})
}

// entry is a file in an archive, or a symbolic link if it has a target.
type entry struct{ name, text, target string }

func tgz(t *testing.T, entries ...entry) string {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Size: int64(len(e.text)), Linkname: e.target}
		if e.target != "" {
			header.Typeflag = tar.TypeSymlink
		}
		err := archive.WriteHeader(header)
		if _, writeErr := archive.Write([]byte(e.text)); cmp.Or(err, writeErr) != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := cmp.Or(archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestHelmRefusesHarmfulArchives(t *testing.T) {
	t.Parallel()
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(filepath.Join(dir, "text"), []byte("a: "+canary), 0o644); err != nil {
		t.Fatal(err)
	}
	chartfile := func(name string) entry {
		return entry{name: "c/Chart.yaml", text: "apiVersion: v2\nversion: 1.0.0\nname: " + name}
	}
	with := func(entries ...entry) string { return tgz(t, append(entries, chartfile("c"))...) }
	half := entry{name: "c/zeros", text: strings.Repeat("\x00", memfs.MaxBytes/2)}
	large := with(half)
	deep := with()
	for range 10 {
		deep = with(entry{name: "c/charts/c.tgz", text: deep})
	}
	twoSubcharts := func(text string) string {
		return with(entry{name: "c/charts/a.tgz", text: text}, entry{name: "c/charts/b.tgz", text: text})
	}
	// Each command must refuse each archive, with a message that has the wanted text.
	harmful := []struct{ name, archive, want string }{
		{"a parent folder", with(entry{name: "c/../../.." + dir + "/new"}), "illegally references parent directory"},
		{"an absolute path", with(entry{name: "c/" + dir + "/new"}), "illegally contains absolute paths"},
		{"a path as the name", tgz(t, chartfile("../../a")), `"../../a"`},
		{"large files", with(half, half), "at most 16 MiB"},
		{"large subcharts", twoSubcharts(large), "at most 16 MiB"},
		{"large subcharts behind a byte order mark", twoSubcharts("\ufeff" + large), "at most 16 MiB"},
		{"nested subcharts", deep, "at most 10 archives"},
		{"a cut-off file", large[:len(large)/2], "unexpected EOF"},
	}
	linked := with(entry{name: "c/values.yaml", target: dir + "/text"})

	eachConfinement(t, 1, shell.CommandLimits, func(t *testing.T, pool *shell.Workers) {
		tab := newEnvironment(t, pool).Open()
		upload := func(archive string) {
			run(t, tab, "echo "+base64.StdEncoding.EncodeToString([]byte(archive))+" | base64 -d > a.tgz")
		}
		for _, c := range harmful {
			upload(c.archive)
			for _, line := range []string{
				"helm lint a.tgz",
				"helm template a.tgz",
				practiceChart + "mkdir -p c/charts; cp a.tgz c/charts; helm package c",
			} {
				if got := run(t, tab, line); !strings.Contains(got, c.want) || !strings.HasSuffix(got, "[1]\n") {
					t.Errorf("with %s:\n$ %s\n%s\nwant %q", c.name, line, got, c.want)
				}
			}
		}
		upload(linked)
		if got := run(t, tab, "helm show values a.tgz"); strings.TrimSpace(got) != "" {
			t.Errorf("a link was read as %q, and not as an empty file", got)
		}
		if left := contentsOf(t, dir); len(left) != 1 {
			t.Errorf("files appeared on the host: %v", left)
		}
	})
}

func TestARunawayChartIsStoppedAndHarmsNoOne(t *testing.T) {
	t.Parallel()
	limits := small
	limits.CPU = 500 * time.Millisecond
	const memory, cpu = "256 MiB of memory", "500ms of CPU"
	lint := func(text string) string {
		return practiceChart + "echo '" + text + "' > c/templates/a.yaml; helm lint c"
	}
	var many strings.Builder
	for i := range 101 {
		fmt.Fprintf(&many, "{name: a%d},", i)
	}
	withMany := practiceChart + "echo 'dependencies: [" + many.String() + "]' >> c/Chart.yaml; helm dependency update c"
	expectStopped(t, limits, map[string][]string{
		lint(`{{ until 2000000000 }}`):                                          {memory, cpu},
		lint(`{{ range 99999999999 }}{{ end }}`):                                {cpu},
		lint(`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`): {"nested reference", memory, cpu},
		withMany: {"at most 100 dependencies"},
	})
}

func TestAPackagedChartDependsOnlyOnItsFilesAndTheClustersClock(t *testing.T) {
	t.Parallel()
	pack := func() string {
		return run(t, newEnvironment(t, workers).Open(), `helm create c > /dev/null
			for name in a b d e f; do helm create c/charts/$name > /dev/null; done
			helm package c > /dev/null; gunzip -c c-0.1.0.tgz`)
	}
	first := pack()
	if pack() != first {
		t.Error("the same chart gave two different archives")
	}
	header, err := tar.NewReader(strings.NewReader(first)).Next()
	if err != nil || !header.ModTime.Equal(time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)) {
		t.Errorf("the first file is %+v (%v), which does not have the cluster's time", header, err)
	}
}

func TestTabCompletesHelm(t *testing.T) {
	t.Parallel()
	tab := newEnvironment(t, workers).Open()
	run(t, tab, `helm repo add oplab https://oplab.example/charts; helm create web; helm install site ./web; mkdir old`)
	checkCompletions(t, tab, map[string]string{
		"helm cr":                             "helm create ",
		"helm lint web o":                     "helm lint web old/",
		"helm lint --with":                    "helm lint --with-subcharts ",
		"helm package web -d o":               "helm package web -d old/",
		"helm dep bu":                         "helm dep build ",
		"helm dependency update o":            "helm dependency update old/",
		"helm pull o":                         "helm pull oplab/hello ",
		"helm pull oplab/hello --version 1.0": "helm pull oplab/hello --version 1.0.0 ",
		"helm test s":                         "helm test site ",
		"helm test site --filter n":           "helm test site --filter name=site-web-test-connection ",
		"helm uninstall other s":              "helm uninstall other site ",
		"helm plu":                            "",
	})
}
