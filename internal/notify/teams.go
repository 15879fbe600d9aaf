package notify

import (
	"context"
	"fmt"
	"net/http"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// maxTeamsText keeps a message under Teams' 28 KB even if each character is escaped into six.
const maxTeamsText = 2000

// cardElement is any part of an Adaptive Card.
type cardElement struct {
	Type    string        `json:"type"`
	Version string        `json:"version,omitempty"`
	Text    string        `json:"text,omitempty"`
	Weight  string        `json:"weight,omitempty"`
	Title   string        `json:"title,omitempty"`
	URL     string        `json:"url,omitempty"`
	Body    []cardElement `json:"body,omitempty"`
	Inlines []cardElement `json:"inlines,omitempty"`
	Actions []cardElement `json:"actions,omitempty"`
}

type teamsAttachment struct {
	ContentType string      `json:"contentType"`
	Content     cardElement `json:"content"`
}

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

// postToTeams puts people's words in TextRuns, where no Markdown is read, so they cannot disguise a link.
func postToTeams(ctx context.Context, teams config.ChatHook, n cluster.Notification, link string) (*http.Response, error) {
	address, err := teams.URL.Read()
	if err != nil {
		return nil, err
	}
	paragraph := func(text, weight string) cardElement {
		run := cardElement{Type: "TextRun", Text: fmt.Sprintf("%.*s", maxTeamsText, text), Weight: weight}
		return cardElement{Type: "RichTextBlock", Inlines: []cardElement{run}}
	}
	card := cardElement{
		Type: "AdaptiveCard", Version: "1.4", Body: []cardElement{paragraph(n.Org+": "+n.Headline, "Bolder")},
		Actions: []cardElement{{Type: "Action.OpenUrl", Title: "Open in Slipway", URL: link}},
	}
	if n.Detail != "" {
		card.Body = append(card.Body, paragraph(n.Detail, ""))
	}
	return post(ctx, address, teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}}, "")
}
