// Command hermes-relay carries messages between Hermes and the places where people read them.
package main

import "hermes/cmd/internal/cli"

const description = `Send text to a file, a command, mail, a webhook, ntfy, Slack, Discord or Telegram,
or talk to the agent on Telegram.

    df -h | hermes-relay send telegram
    hermes-run 'summarise my day' | hermes-relay send ntfy:my-topic mail`

type grammar struct {
	Send   sendCmd   `cmd:"" help:"Send the text on stdin."`
	Listen listenCmd `cmd:"" help:"Answer your Telegram messages."`
	Flush  flushCmd  `cmd:"" help:"Send what waits for outside memory."`
	cli.Globals
}

func main() { cli.Main("hermes-relay", description, &grammar{}) }
