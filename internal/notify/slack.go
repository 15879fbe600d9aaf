package notify

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// maxSlackText stays under Slack's 3,000 characters even if each is escaped into five.
const maxSlackText = 590

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackMessage struct {
	Text     string       `json:"text"`
	Markdown bool         `json:"mrkdwn"`
	Blocks   []slackBlock `json:"blocks"`
}

// postToSlack puts people's words only where Slack reads no markup, so they cannot ping a channel or disguise a link.
func postToSlack(ctx context.Context, slack config.ChatHook, n cluster.Notification, link string) (*http.Response, error) {
	address, err := slack.URL.Read()
	if err != nil {
		return nil, err
	}
	plain := func(text string) string { return slackEscaper.Replace(fmt.Sprintf("%.*s", maxSlackText, text)) }
	message := slackMessage{Text: plain(n.Org + ": " + n.Headline)}
	openLink := slackText{"mrkdwn", "<" + slackEscaper.Replace(link) + "|Open in Slipway>"}
	for _, text := range []slackText{{"plain_text", message.Text}, {"plain_text", plain(n.Detail)}, openLink} {
		if text.Text != "" {
			message.Blocks = append(message.Blocks, slackBlock{"section", text})
		}
	}
	return post(ctx, address, message, "")
}
