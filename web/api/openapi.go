package api

import (
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
)

func document(api huma.API) operation[struct{}, reply[json.RawMessage]] {
	return func(context.Context, identity.Caller, *struct{}) (*reply[json.RawMessage], error) {
		text, err := json.Marshal(api.OpenAPI())
		return &reply[json.RawMessage]{text}, err
	}
}

// describeOtherReplies adds what Huma cannot tell from the operations' types.
func describeOtherReplies(document *huma.OpenAPI) {
	text := func(mediaType, description string) *huma.Response {
		content := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
		return &huma.Response{Description: description, Content: map[string]*huma.MediaType{mediaType: content}}
	}
	const aCluster = apitypes.Prefix + "/orgs/{org}/clusters/{name}"
	document.Paths[FeedPath].Get.Responses["200"] = text("application/yaml", "One Resource entity for each cluster.")
	document.Paths[aCluster+"/kubeconfig"].Post.Responses["200"] = text("application/yaml", "The kubeconfig.")
	document.Paths[aCluster+"/events"].Get.Responses["200"] = text("text/event-stream", "Each event's data is an Entry.")
	document.Paths[apitypes.Prefix+"/logins/token"].Post.Responses["202"] = &huma.Response{Description: "The code has not been typed yet."}
}
