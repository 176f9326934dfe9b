package takeaway_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnEscapedCopyOfASecretIsFound(t *testing.T) {
	t.Parallel()
	copies := []struct{ secret, before, copied, after string }{
		{"my p@ssword", "postgres://app:", "my%20p%40ssword", "@db"},
		{"my p@ssword", "?a=", "my+p%40ssword", "&b"},
		{"my p@ssword", "?next=", "%256d%79%2520p%2540ssword", ""},
		{"p@ss/word99", "", "p%40ss%2fword99", ""},
		{"p@ss/word99", `"`, `p@ss\/word99`, `"`},
		{"one+two three%41", "", "one%2Btwo+three%2541", ""},
		{`Tr0ub"4&dor`, `{"a":"`, `Tr0ub\"4&dor`, `"}`},
		{`Tr0ub"4&dor`, `{"a":"`, `Tr0ub\"4\u0026dor`, `"}`},
		{`Tr0ub"4&dor`, `"{\"a\":\"`, `Tr0ub\\\"4&dor`, `\"}"`},
		{`Tr0ub"4&dor`, "%22", `Tr0ub%5C%224%26dor`, "%22"},
		{`Tr0ub"4&dor`, "login ", `Tr0ub\"4\&dor`, ""},
		{"grün😀pass", `"`, `gr\u00FCn\ud83d\ude00pass`, `"`},
		{"grün😀pass", `"`, `gr\xFCn\U0001F600pass`, `"`},
		{"grün😀pass", `$'`, `gr\303\274n\xf0\x9f\x98\x80pass`, `'`},
		{"it's $mine", "a: '", "it''s $mine", "'"},
		{"it's $mine", "login '", `it'\''s $mine`, "'"},
		{"it's $mine", "login '", `it'"'"'s $mine`, "'"},
		{"it's $mine", `login "`, `it's \$mine`, `"`},
		{"first line\n  second line", "a: |\n  ", "first line\n    second line", "\nb: c"},
		{"a folded phrase", "a: ", "a folded\n  phrase", "\nb: c"},
		{"???>>>x", "?a=", "Pz8%2FPj4%2BeA%3D%3D", ""},
		{"ab1", "mysql -p", "ab1", " shop"},
		{"a@1", "db://me:", "a%401", "@db"},
		{"a@1", "--password=", "a@1", ""},
		{`{"pw":"Inner-1","other":["Inner-2"],"x":"onlyletters"}`, "a ", "Inner-1", " b"},
		{`{"pw":"Inner-1","other":["Inner-2"],"x":"onlyletters"}`, "a", "Inner-2", "b"},
		{`{"pw":"Inner-1","other":["Inner-2"],"x":"onlyletters"}`, "--x=", "onlyletters", ""},
		{"A=1\nB=\"In an env file\"\n", "", "In an env file", ""},
	}
	secret := "kubectl create secret generic s"
	configMap := "kubectl create configmap c"
	for i, c := range copies {
		secret += " " + shellQuoted(fmt.Sprintf("--from-literal=k%d=%s", i, c.secret))
		configMap += " " + shellQuoted(fmt.Sprintf("--from-literal=c%d=%s", i, c.before+c.copied+c.after))
	}
	file := newLab(t, secret, configMap).download()
	checkContains(t, file, "Set ENCODED_SECRET_DEFAULT_S_K0 to the value of the key k0 in the Secret default/s, "+
		"with URL encoding")
	rebuilt := rebuild(t, file, setAll(file, "HIDDEN"))
	for i, c := range copies {
		got := rebuilt.run(fmt.Sprintf("kubectl get configmap c -o jsonpath='{.data.c%d}'", i))
		checkEqual(t, "the copy "+c.copied, got, c.before+"HIDDEN"+c.after)
	}
}

func TestASavedManifestOfASecretIsHiddenAfterTheSecretIsGone(t *testing.T) {
	t.Parallel()
	l := newLab(t, `
		for value in Earlier-value Later-value; do
			kubectl create secret generic s --from-literal=a=$value --from-literal=b=x7 --dry-run=client -o yaml |
				kubectl apply -f -
		done
		kubectl patch secret s -p '{"stringData":{"a":"Newest-value"}}'
		kubectl create configmap backup --from-literal=yaml="$(kubectl get secret s -o yaml)" \
			--from-literal=list="$(kubectl get secrets -o json)" --from-literal=copy=Later-value
		kubectl delete secret s
		kubectl create configmap script --from-literal=run.sh='set -e
kubectl apply -f - <<END
apiVersion: v1
stringData:
  a: In-a-script
  b: q9z
kind: Secret
END
echo '\''{"kind":"Secret","stringData":{"a":"On-one-line"}}'\'' | kubectl apply -f -'`)
	file := l.download()
	checkHidden(t, file, "Earlier-value", "Later-value", "Newest-value", "x7", "In-a-script", "q9z", "On-one-line")
	checkContains(t, file,
		"of the Secret s, as it is saved in a last-applied annotation in the ConfigMap default/backup")
	rebuilt := rebuild(t, file, setAll(file, "HIDDEN"))
	saved := rebuilt.run("kubectl get configmap backup -o jsonpath='{.data.yaml}'")
	checkContains(t, saved, "a: HIDDEN\n  b: HIDDEN\nkind: Secret\n")
}

func TestALiteralThatLooksLikeAPasswordIsHidden(t *testing.T) {
	t.Parallel()
	original := newLab(t, `
		kubectl create secret generic tls --from-literal=rotated=OldPassw0rd
		kubectl run x --image=nginx --env=DB_PASSWORD=OldPassw0rd --env=COPY=OldPassw0rd --env=TLS_SECRET=tls \
			--env=PASSWORD_FILE=/run/pw --env=BYPASS=cache --env=USE_TOKEN=true --env='PGPASSWORD=$(DB_PASSWORD)'
		kubectl create configmap c --from-literal=apiKey=Never-in-one --from-literal=key=colour \
			--from-literal=url=db://me:In-a-URL@db
		kubectl patch secret tls -p '{"stringData":{"rotated":"NewPassw0rd"}}'`)
	file := original.download()
	checkHidden(t, file, "OldPassw0rd", "NewPassw0rd", "Never-in-one", "In-a-URL")
	rebuilt := rebuild(t, file, "SECRET_DEFAULT_TLS_ROTATED=NewPassw0rd POD_DEFAULT_X_DB_PASSWORD=OldPassw0rd",
		"CONFIGMAP_DEFAULT_C_APIKEY=Never-in-one PART_OF_CONFIGMAP_DEFAULT_C_URL=In-a-URL")
	const query = "kubectl get pod/x configmap/c -o jsonpath='{.items[*].data} {.items[*].spec.containers[0].env}'"
	checkEqual(t, "the objects", rebuilt.run(query), original.run(query))
}

// The search stops after a fixed amount of work, so a successful download shows that the search was efficient.
func TestALongTextThatIsFullOfEscapesIsSearched(t *testing.T) {
	t.Parallel()
	l := newLab(t, "kubectl create secret generic s --from-literal=password=aaaaaaaab",
		"printf %s "+shellQuoted(strings.Repeat(`aaaaaaaa%2525\\\\''''`, 20_000)+" %61aaaaaaab")+" > long",
		"kubectl create configmap c --from-file=long")
	if file := l.download(); !strings.Contains(file, ` ${ENCODED_SECRET_DEFAULT_S_PASSWORD}"`) {
		t.Error("the copy at the end of the text was not replaced")
	}
}
