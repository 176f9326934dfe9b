package custom

import (
	"io"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/versioning"

	"oplab/sim/internal/apiserver/kinds"
)

// typer knows the kind of an unstructured object, and the kinds of request options and of a Status.
type typer struct{}

func (typer) ObjectKinds(obj runtime.Object) ([]schema.GroupVersionKind, bool, error) {
	if _, ok := obj.(runtime.Unstructured); ok {
		return crdserverscheme.NewUnstructuredObjectTyper().ObjectKinds(obj)
	}
	return kinds.Scheme.ObjectKinds(obj)
}

func (typer) Recognizes(schema.GroupVersionKind) bool { return true }

// envelopeTyper reports a watch event as unversioned, so that the event is not passed to the CRD's converter.
// That converter knows only the object inside the event.
type envelopeTyper struct{ runtime.ObjectTyper }

func (t envelopeTyper) ObjectKinds(obj runtime.Object) ([]schema.GroupVersionKind, bool, error) {
	found, unversioned, err := t.ObjectTyper.ObjectKinds(obj)
	_, isEvent := obj.(*metav1.WatchEvent)
	return found, unversioned || isEvent, err
}

type creater struct{}

func (creater) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind)
	return obj, nil
}

var textFormats = []runtime.SerializerInfo{textFormat("json"), textFormat("yaml")}

// allFormats adds protobuf, which clients may ask for when they want metadata only.
var allFormats = append(slices.Clone(textFormats), runtime.SerializerInfo{
	MediaType: runtime.ContentTypeProtobuf, MediaTypeType: "application", MediaTypeSubType: "vnd.kubernetes.protobuf",
	Serializer: protobuf.NewSerializer(creater{}, typer{}),
	StreamSerializer: &runtime.StreamSerializerInfo{
		Serializer: protobuf.NewRawSerializer(creater{}, typer{}), Framer: protobuf.LengthDelimitedFramer,
	},
})

func textFormat(subtype string) runtime.SerializerInfo {
	with := func(options json.SerializerOptions) runtime.Serializer {
		options.Yaml = subtype == "yaml"
		return json.NewSerializerWithOptions(json.DefaultMetaFactory, creater{}, typer{}, options)
	}
	info := runtime.SerializerInfo{
		MediaType:        "application/" + subtype,
		MediaTypeType:    "application",
		MediaTypeSubType: subtype,
		EncodesAsText:    true,
		Serializer:       with(json.SerializerOptions{}),
		StrictSerializer: with(json.SerializerOptions{Strict: true}),
	}
	if subtype == "json" {
		info.PrettySerializer = with(json.SerializerOptions{Pretty: true})
		info.StreamSerializer = &runtime.StreamSerializerInfo{
			EncodesAsText: true,
			Serializer:    info.Serializer,
			Framer:        json.Framer,
		}
	}
	return info
}

// SupportedMediaTypes implements [runtime.NegotiatedSerializer].
func (s *shape) SupportedMediaTypes() []runtime.SerializerInfo { return allFormats }

// EncoderForVersion implements [runtime.NegotiatedSerializer].
func (s *shape) EncoderForVersion(encoder runtime.Encoder, version runtime.GroupVersioner) runtime.Encoder {
	return versioning.NewCodec(encoder, nil, s.converter, kinds.Scheme, envelopeTyper{kinds.Scheme},
		nil, version, nil, "custom resources")
}

// DecoderToVersion implements [runtime.NegotiatedSerializer]. The decoder prunes a body, and then sets its defaults.
func (s *shape) DecoderToVersion(decoder runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return versioning.NewCodec(nil, pruningDecoder{decoder, s}, runtime.UnsafeObjectConvertor(kinds.Scheme),
		kinds.Scheme, kinds.Scheme, s, nil, version, "custom resources")
}

type pruningDecoder struct {
	runtime.Decoder
	shape *shape
}

func (d pruningDecoder) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	obj, kind, err := d.Decoder.Decode(data, defaults, into)
	var strictErrs []error
	if strict, ok := runtime.AsStrictDecodingError(err); ok && obj != nil {
		strictErrs = strict.Errors()
	} else if err != nil {
		return nil, kind, err
	}
	unknown, err := d.shape.prune(obj)
	if err != nil {
		return nil, kind, err
	}
	strictErrs = append(strictErrs, unknown...)
	if text, ok := d.Decoder.(*json.Serializer); ok && text.IsStrict() && len(strictErrs) > 0 {
		return obj, kind, runtime.NewStrictDecodingError(strictErrs)
	}
	return obj, kind, nil
}

// storageCodec writes objects in the CRD's storage version and reads them in a served version.
// A read prunes and sets defaults again, because the schema may have changed since the write.
type storageCodec struct {
	shape          *shape
	stored, served string
}

func (s *shape) storageCodec(stored, served string) runtime.Codec {
	return storageCodec{s, stored, served}
}

func (c storageCodec) Encode(obj runtime.Object, w io.Writer) error {
	obj = obj.DeepCopyObject()
	if err := c.shape.convert(obj, c.stored); err != nil {
		return err
	}
	return unstructured.UnstructuredJSONScheme.Encode(obj, w)
}

func (c storageCodec) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	obj, kind, err := unstructured.UnstructuredJSONScheme.Decode(data, defaults, into)
	if err == nil {
		err = c.shape.convert(obj, kind.Version)
	}
	if err != nil {
		return nil, kind, err
	}
	c.shape.Default(obj)
	if kind.Version != c.served {
		err = c.shape.convert(obj, c.served)
	}
	return obj, kind, err
}

func (c storageCodec) Identifier() runtime.Identifier {
	return runtime.Identifier("stored " + c.shape.kind.WithVersion(c.stored).String())
}
