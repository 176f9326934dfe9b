package kubectl

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/cmd/edit"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/scheme"

	"oplab/internal/terminal/memfs"
)

const editHeader = `# Please edit the object below. Lines beginning with a '#' will be ignored,
# and an empty file will abort the edit. If an error occurs while saving this file will be
# reopened with the relevant failures.
#
`

// editing is one run of kubectl edit. Upstream's version would write a file on the host and start an editor there.
type editing struct {
	*client
	cmd    *cobra.Command
	stored []*resource.Info
	file   string
	// problems is the comment that says why the file has been reopened.
	problems strings.Builder
}

func editCommand(k *client) *cobra.Command {
	return withRun(edit.NewCmdEdit(k.factory, k.streams), func(cmd *cobra.Command, args []string) (err error) {
		e := &editing{client: k, cmd: cmd}
		files := &resource.FilenameOptions{Filenames: cmdutil.GetFlagStringSlice(cmd, "filename")}
		if e.stored, err = k.find(files, args).Subresource(valueOf(cmd, "subresource")).Do().Infos(); err != nil {
			return err
		}
		if len(e.stored) == 0 {
			return errors.New("edit cancelled, no objects found")
		}
		return e.run()
	})
}

func (e *editing) run() error {
	shown, err := e.show()
	if err != nil {
		return err
	}
	for text := shown; ; {
		edited, err := e.open(text)
		switch content := cmdutil.StripComments(edited); {
		case err != nil:
			return err
		case e.problems.Len() > 0 && bytes.Equal(content, cmdutil.StripComments(text)):
			//nolint:revive,staticcheck // This is kubectl's wording.
			return e.keepFile(errors.New("Edit cancelled, no valid changes were saved."))
		case e.refuses(content):
			text = cmdutil.ManualStrip(edited)
			continue
		case bytes.Equal(content, cmdutil.StripComments(shown)):
			e.printError("Edit cancelled, no changes made.")
			return e.Files.Remove(e.file)
		case len(bytes.TrimSpace(cmdutil.ManualStrip(edited))) == 0:
			e.printError("Edit cancelled, saved file was empty.")
			return e.Files.Remove(e.file)
		}
		e.problems.Reset()
		if err := e.save(edited); err != nil {
			return err
		}
		if e.problems.Len() == 0 {
			return e.Files.Remove(e.file)
		}
		text = cmdutil.ManualStrip(edited)
	}
}

// refuses reports whether text fails kubectl's own validation, and records the reason in problems.
func (e *editing) refuses(text []byte) bool {
	directive, err := cmdutil.GetValidationDirective(e.cmd)
	cmdutil.CheckErr(err)
	schema, err := e.factory.Validator(directive)
	cmdutil.CheckErr(err)
	if err = schema.ValidateBytes(text); err == nil {
		return false
	}
	e.problems.Reset()
	name := fmt.Sprintf("%s %q", e.stored[0].Mapping.Resource.GroupResource(), e.stored[0].Name)
	e.printError("error: %s is invalid", name)
	e.explain(fmt.Sprintf(
		"%s was not valid:\n* <nil>: Invalid value: \"The edited file failed validation\": %v", name, err))
	return true
}

// show returns the stored objects as text, and chooses an unused name for the file.
func (e *editing) show() ([]byte, error) {
	format := cmp.Or(valueOf(e.cmd, "output"), "yaml")
	var printer printers.ResourcePrinter
	switch format {
	case "yaml":
		printer = &printers.YAMLPrinter{}
	case "json":
		printer = &printers.JSONPrinter{}
	default:
		return nil, errors.New("kubectl edit takes -o yaml or -o json")
	}
	for n, taken := 1, true; taken; n++ {
		e.file = fmt.Sprintf("%s/kubectl-edit-%d.%s", memfs.Temp, n, format)
		_, err := e.Files.Stat(e.file)
		taken = err == nil
	}
	list := &unstructured.UnstructuredList{
		Object: map[string]any{"apiVersion": "v1", "kind": "List", "metadata": map[string]any{}},
	}
	for _, info := range e.stored {
		object := info.Object.(*unstructured.Unstructured)
		object.SetManagedFields(nil)
		list.Items = append(list.Items, *object)
	}
	shown := runtime.Object(list)
	if len(e.stored) == 1 {
		shown = e.stored[0].Object
	}
	var text bytes.Buffer
	err := printer.PrintObj(shown, &text)
	return text.Bytes(), err
}

// open shows text in the learner's editor, and returns the file's contents after the editor has closed.
func (e *editing) open(text []byte) ([]byte, error) {
	if strings.HasSuffix(e.file, ".yaml") {
		text = slices.Concat([]byte(editHeader+e.problems.String()), text)
	}
	if err := e.Files.WriteFile(e.file, text); err != nil {
		return nil, fmt.Errorf("%s: %w", e.file, err)
	}
	editor := cmp.Or(e.Env["KUBE_EDITOR"], e.Env["EDITOR"], "nano")
	if e.Shell(e.ctx, editor+` "$1"`, []string{e.file}, e.Stdin, e.Stdout, e.Stderr) != 0 {
		return nil, e.keepFile(fmt.Errorf("there was a problem with the editor %q", editor))
	}
	return e.Files.ReadFile(e.file)
}

func (e *editing) keepFile(err error) error {
	e.printError("A copy of your changes has been stored to %q", e.file)
	return err
}

// save patches each object that was changed. It records in problems each error that another edit could fix.
func (e *editing) save(text []byte) error {
	edited, err := e.factory.NewBuilder().Unstructured().Stream(bytes.NewReader(text), "edited-file").
		ContinueOnError().Flatten().Do().Infos()
	if err != nil {
		e.explain(fmt.Sprintf("The edited file had a syntax error: %v", err))
		return nil
	}
	for _, info := range edited {
		after := info.Object.(*unstructured.Unstructured)
		i := slices.IndexFunc(e.stored, func(stored *resource.Info) bool {
			return stored.Object.(*unstructured.Unstructured).GetUID() == after.GetUID()
		})
		if i < 0 {
			return e.keepFile(fmt.Errorf("no original object found for %s", info.ObjectName()))
		}
		if err := e.patch(e.stored[i], after); err != nil {
			return err
		}
	}
	return nil
}

func (e *editing) patch(info *resource.Info, after *unstructured.Unstructured) error {
	before := info.Object.(*unstructured.Unstructured)
	if before.GroupVersionKind() != after.GroupVersionKind() || before.GetName() != after.GetName() {
		//nolint:staticcheck // This is kubectl's wording.
		return e.keepFile(errors.New("At least one of apiVersion, kind and name was changed"))
	}
	kind, patch, err := patchBetween(before, after)
	if err != nil {
		return e.keepFile(err)
	}
	if string(patch) == "{}" {
		return (&printers.NamePrinter{Operation: "skipped"}).PrintObj(after, e.streams.Out)
	}
	if cmdutil.GetFlagBool(e.cmd, "output-patch") {
		e.printLine("Patch: %s", patch)
	}
	directive, err := cmdutil.GetValidationDirective(e.cmd)
	if err != nil {
		return e.keepFile(err)
	}
	_, err = resource.NewHelper(info.Client, info.Mapping).
		WithFieldManager(valueOf(e.cmd, "field-manager")).
		WithFieldValidation(directive).
		WithSubresource(valueOf(e.cmd, "subresource")).
		Patch(info.Namespace, info.Name, kind, patch, nil)

	name := fmt.Sprintf("%s %q", info.Mapping.Resource.GroupResource(), info.Name)
	switch status, _ := errors.AsType[*apierrors.StatusError](err); {
	case err == nil:
		return (&printers.NamePrinter{Operation: "edited"}).PrintObj(after, e.streams.Out)
	case apierrors.IsInvalid(err) && status.ErrStatus.Details != nil:
		e.printError("error: %s is invalid", name)
		reasons := name + " was not valid:"
		for _, cause := range status.ErrStatus.Details.Causes {
			reasons += fmt.Sprintf("\n* %s: %s", cause.Field, cause.Message)
		}
		e.explain(reasons)
		return nil
	case apierrors.IsNotFound(err):
		e.printError("error: %s could not be found on the server", name)
		e.printError("The edits you made on deleted resources have been saved to %q", e.file)
	default:
		e.printError("error: %s could not be patched: %v", name, err)
		e.printError("You can run `kubectl replace -f %s` to try this update again.", e.file)
	}
	return cmdutil.ErrExit
}

func (e *editing) explain(problem string) {
	e.problems.WriteString("# " + strings.ReplaceAll(problem, "\n", "\n# ") + "\n#\n")
}

// patchBetween returns a strategic patch for a built-in kind, and a merge patch for any other.
func patchBetween(before, after *unstructured.Unstructured) (types.PatchType, []byte, error) {
	from, fromErr := before.MarshalJSON()
	to, toErr := after.MarshalJSON()
	if err := errors.Join(fromErr, toErr); err != nil {
		return "", nil, err
	}
	if typed, err := scheme.Scheme.New(before.GroupVersionKind()); err == nil {
		patch, err := strategicpatch.CreateTwoWayMergePatch(from, to, typed)
		return types.StrategicMergePatchType, patch, err
	}
	patch, err := jsonpatch.CreateMergePatch(from, to)
	return types.MergePatchType, patch, err
}
