package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/netip"
	"net/smtp"
	"net/textproto"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Audience returns the users who see a notification in the portal.
type Audience func(context.Context, cluster.Notification) ([]cluster.User, error)

// patientTries is how often a mail waits for a recipient whom the server refuses for now. Later notifications wait with it.
const patientTries = 5

func (w *Worker) sendEmail(ctx context.Context, email config.Email, n cluster.Notification, attempts int) outcome {
	users, err := w.Audience(ctx, n)
	if err != nil {
		return outcome{fault: "its recipients could not be read from the database"}
	}
	var to []string
	for _, user := range users {
		// An address that nobody has verified may be a stranger's.
		if address, err := mail.ParseAddress(user.Email); err == nil && user.EmailVerified {
			to = append(to, address.Address)
		}
	}
	if len(to) == 0 {
		return outcome{}
	}
	err = deliverEmail(ctx, email, to, n, w.link(n), attempts < patientTries)
	if errors.Is(err, errNoRecipient) {
		return outcome{fault: err.Error(), final: true}
	}
	if reply, answered := errors.AsType[*textproto.Error](err); answered {
		// 530 and 535 are about Slipway's account, and not about the message.
		isFinal := reply.Code >= 550
		return outcome{fault: fmt.Sprintf("the mail server answered %d", reply.Code), final: isFinal}
	} else if err != nil {
		return outcome{fault: err.Error()}
	}
	return outcome{}
}

var errNoRecipient = errors.New("the mail server accepts none of the recipients")

func deliverEmail(ctx context.Context, email config.Email, to []string, n cluster.Notification, link string, isPatient bool) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", email.Server)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	server, err := logIn(conn, email)
	if err != nil {
		return err
	}
	from, err := mail.ParseAddress(email.From)
	if err != nil {
		return err
	}
	if err := server.Mail(from.Address); err != nil {
		return err
	}
	var refused int
	for _, address := range to {
		err := server.Rcpt(address)
		// A mailbox that is gone must not keep the mail from the others.
		if reply, answered := errors.AsType[*textproto.Error](err); answered && (reply.Code >= 550 || !isPatient) {
			refused++
		} else if err != nil {
			return err
		}
	}
	if refused == len(to) {
		return errNoRecipient
	}
	message, err := server.Data()
	if err != nil {
		return err
	}
	if err := errors.Join(writeEmail(message, from, n, link), message.Close()); err != nil {
		return err
	}
	_ = server.Quit() // The message has been accepted.
	return nil
}

func logIn(conn net.Conn, email config.Email) (*smtp.Client, error) {
	host, port, _ := net.SplitHostPort(email.Server)
	security := &tls.Config{ServerName: host}
	if port == "465" {
		conn = tls.Client(conn, security)
	}
	server, err := smtp.NewClient(conn, host)
	if err != nil {
		return nil, err
	}
	if ip, _ := netip.ParseAddr(host); port != "465" && !ip.IsLoopback() && host != "localhost" {
		if err := server.StartTLS(security); err != nil {
			return nil, err
		}
	}
	password, err := email.Password.Read()
	if err == nil && email.Username != "" {
		err = server.Auth(smtp.PlainAuth("", email.Username, password, host))
	}
	return server, err
}

// writeEmail encodes people's words, so that they cannot add a header.
func writeEmail(to io.Writer, from *mail.Address, n cluster.Notification, link string) error {
	subject := mime.QEncoding.Encode("utf-8", fmt.Sprintf("%s: %.200s", n.Org, n.Headline))
	_, err := fmt.Fprintf(to, "From: %s\nTo: undisclosed-recipients:;\nSubject: %s\nDate: %s\nMessage-ID: <%s.%d.%s>\n"+
		"Auto-Submitted: auto-generated\nMIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\n"+
		"Content-Transfer-Encoding: quoted-printable\n\n", from, subject, n.Time.Format(time.RFC1123Z), n.Org, n.Number, from.Address)
	if err != nil {
		return err
	}
	body := quotedprintable.NewWriter(to)
	_, err = fmt.Fprintf(body, "%s\n%s\n\n%s\n", n.Headline, link, n.Detail)
	return errors.Join(err, body.Close())
}
