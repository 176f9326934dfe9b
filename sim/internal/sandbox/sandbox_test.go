package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/sandbox/sh"
)

var start = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

// world has one volume with one file, and no Services.
type world struct{ colour string }

func (w world) Volume(string) map[string]sh.File {
	return map[string]sh.File{"colour": {Data: w.colour}}
}
func (world) ServiceVariables(time.Time) []string  { return nil }
func (world) Call(string, int, string) sh.Response { return sh.Response{Outcome: sh.NoSuchHost} }

func podWith(script string) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{
		Volumes: []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{}}}},
		Containers: []corev1.Container{{
			Name:         "main",
			Image:        "busybox",
			Command:      []string{"sh", "-c", script},
			VolumeMounts: []corev1.VolumeMount{{Name: "v", MountPath: "/config"}},
		}},
	}}
}

func started(pod *corev1.Pod) *Sandbox {
	s := Resume(nil, pod, world{"red"}, start)
	s.Start(0, Launch{Env: []string{"WHO=all of you"}})
	s.TakeEvents()
	return s
}

func logOf(s *Sandbox) string {
	var lines []string
	for _, line := range s.TakeOutput(0).Lines {
		lines = append(lines, line.Text)
	}
	return strings.Join(lines, "|")
}

// saved returns a checkpoint that has been written as JSON and read again.
func saved(t *testing.T, s *Sandbox) *State {
	data, err := json.Marshal(s.State())
	state := &State{}
	if err != nil || json.Unmarshal(data, state) != nil {
		t.Fatalf("the state cannot be saved: %v", err)
	}
	return state
}

func TestAScriptGivesItsLogStatusAndTime(t *testing.T) {
	for script, want := range map[string]string{
		`echo "hi $WHO" '$WHO' $(WHO); exit 3`:                          "hi all of you $WHO all of you, 3 after 0s",
		`for i in $(seq 3); do echo $i; sleep 2; done`:                  "1|2|3, 0 after 6s",
		`i=0; while [ $i -lt 3 ]; do i=$((i+1)); sleep 1m; done; false`: ", 1 after 3m0s",
		`until false; do sleep 1; break; done; ! true || echo no`:       "no, 0 after 1s",
		`if false; then echo a; elif true; then echo b; else exit; fi`:  "b, 0 after 0s",
		`set -e; false || true; test -f /tmp/x; echo not reached`:       ", 1 after 0s",
		`printf '%s=%02d\n' a 1 b 2 | grep b | wc -l; date +%F`:         "1|2030-01-01, 0 after 0s",
		`mkdir -p /a/b; cd /a; echo x > b/f; echo y >> b/f; cat b/*`:    "x|y, 0 after 0s",
		`touch /tmp/a /tmp/b; rm /tmp/a; ls /tmp /config`:               "/tmp:|b||/config:|colour, 0 after 0s",
		`A=1 printenv A; B=2; sh -c 'echo "[$B]"'; (exit 4); echo $?`:   "1|[]|4, 0 after 0s",
		"cat <<E\n$WHO\nE\nexec sleep 5; echo not reached":              "all of you, 0 after 5s",
		`[[ -e /config/colour ]] && rev /config/colour; [[ a == b ]]`:   "der, 1 after 0s",

		`set -u; echo ${NOPE:-default}; echo $NOPE`: "default|sh: NOPE: parameter not set, 2 after 0s",

		`cat /nope`:           "cat: can't open '/nope': No such file or directory, 1 after 0s",
		`echo x > /config/f`:  "sh: can't create /config/f: Read-only file system, 1 after 0s",
		`curl example.com`:    "sh: curl: not found, 127 after 0s",
		`wget -q http://shop`: "wget: bad address 'shop', 1 after 0s",
	} {
		pod := podWith(script)
		s := started(pod)
		log := logOf(s)
		for s.Container(0).Alive() {
			next := s.NextChange()
			if next.IsZero() {
				t.Fatalf("%s never ends, and has printed %s", script, log)
			}
			s = Resume(saved(t, s), pod, world{}, next)
			log = strings.Trim(log+"|"+logOf(s), "|")
		}
		c := s.Container(0)
		if got := fmt.Sprintf("%s, %d after %s", log, c.ExitCode, c.Ends.Sub(start)); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestWhatCannotBeRunIsNamedInTheLog(t *testing.T) {
	for script, want := range map[string]string{
		`echo first; awk 1`:             "first|oplab: the lab does not run awk.",
		`cat /etc/passwd`:               "does not know the files of the image busybox",
		`[[ ab == a* ]]`:                "does not run [[ ab == a* ]].",
		`[[ -n $NOPE ]]`:                "does not run [[ -n ]].",
		`id`:                            "id for a user that the image defines",
		`ls -l`:                         "does not run ls -l.",
		`while true; do :; done`:        "steps without a sleep",
		`a=x; while :; do a=$a$a; done`: "more than 64 KiB",
		`seq 999999999`:                 "steps without a sleep",

		`export A='sh -c "$A"'; sh -c "$A"`:           "nested more than",
		`for i in $(seq 999); do touch /tmp/$i; done`: "128 KiB of files",
	} {
		if s := started(podWith(script)); !strings.Contains(logOf(s), want) || !s.Container(0).Alive() {
			t.Errorf("%s: got %s, want %s", script, logOf(started(podWith(script))), want)
		}
	}
}

func TestAPodThatRepeatsItselfNeedsNoTimer(t *testing.T) {
	healthy := &corev1.Probe{PeriodSeconds: 3, SuccessThreshold: 1, FailureThreshold: 3}
	healthy.Exec = &corev1.ExecAction{Command: []string{"cat", "/tmp/up"}}
	for _, script := range []string{
		`i=0; while true; do echo "$i: $(date)"; i=$((i+1)); sleep 1; done`,
		`set -e; while true; do date; touch /tmp/up; sleep 7; done`,
		`until nslookup db; do echo waiting; sleep 2; done`,
		`tail -f /dev/null`,
		`sleep infinity`,
	} {
		pod := podWith("touch /tmp/up; " + script)
		pod.Spec.Containers[0].LivenessProbe = healthy
		if s := started(pod); !s.NextChange().IsZero() || !s.Container(0).Alive() {
			t.Errorf("%s needs a timer at %s", script, s.NextChange())
		}
	}
}

func TestALogIsWorkedOutWithTheFilesOfItsTime(t *testing.T) {
	pod := podWith(`while true; do echo $(cat /config/colour); sleep 10; done`)
	s := started(pod)
	s.NextChange()
	s = Resume(saved(t, s), pod, world{"blue"}, start.Add(25*time.Second))
	before := logOf(s)
	s.Refresh()
	after := logOf(Resume(s.State(), pod, world{"blue"}, start.Add(35*time.Second)))
	if before != "red|red" || after != "blue" {
		t.Errorf("got %s, and then %s", before, after)
	}
}

func TestCatchingUpWithAYearIsBounded(t *testing.T) {
	pod := podWith(`while true; do date +%Y; sleep 1; done`)
	s := Resume(started(pod).State(), pod, world{}, start.AddDate(1, 0, 1))
	if log := logOf(s); !strings.HasSuffix(log, "|2031") {
		t.Errorf("the log ends with %s", log[max(0, len(log)-100):])
	}
}

func TestUnsupportedNamesTheFirstThingThatCannotRun(t *testing.T) {
	for want, c := range map[string]corev1.Container{
		"":                 podWith(`trap : TERM; echo $(MESSAGE) | grep a; sleep 9 & wait`).Spec.Containers[0],
		"awk":              podWith(`echo a; if true; then x=$(awk 1); fi; sed 1`).Spec.Containers[0],
		"a background job": podWith(`sleep 1 & echo a`).Spec.Containers[0],
		"the script /s.sh": {Image: "alpine", Args: []string{"sh", "/s.sh"}},
		"perl":             {Image: "perl", Command: []string{"perl", "-e", "1"}},
		"the image a/b":    {Image: "a/b", Args: []string{"--port=1"}},
	} {
		if got := Unsupported(&c); got != want {
			t.Errorf("%v: got %q, want %q", c.Command, got, want)
		}
	}
}

func TestTheCommandOfAnImageThatCannotBePulledIsNotUnsupported(t *testing.T) {
	cases := map[string]string{"oplab.example/missing": "", "ngnix": "", "a/b": "awk", "NOT VALID": ""}
	for image, want := range cases {
		if got := Unsupported(&corev1.Container{Image: image, Command: []string{"awk"}}); got != want {
			t.Errorf("%s: got %q, want %q", image, got, want)
		}
	}
}

func FuzzAScript(f *testing.F) {
	f.Add(`for a in 1 "$b" ${c:-d}; do [ $a = 1 ] && echo $((a+1)) > /tmp/f || tail -n+2 /tmp/* 2>&1 | head -1; done`)
	f.Add("trap 'exit 1' TERM; while :; do printf %s%% `date +%s`; sleep 1 & wait; done; cat <<'E'\n\nE")
	f.Fuzz(func(_ *testing.T, script string) {
		pod := podWith(script)
		Unsupported(&pod.Spec.Containers[0])
		s := started(pod)
		s.NextChange()
		s.Stop(0, start.Add(time.Second), "")
		Resume(s.State(), pod, world{}, start.Add(time.Minute))
	})
}
