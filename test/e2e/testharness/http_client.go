package testharness

import (
	"io"
	"net"
	"net/http"
	"strings"
)

var httpClient = &http.Client{Timeout: DefaultTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// Post returns the status and body of the response, or 0 and the error.
func Post(url, contentType, body string) (int, string) {
	response, err := httpClient.Post(url, contentType, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	responseBody, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(responseBody)
}

func isListening(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}
