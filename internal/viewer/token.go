package viewer

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/tape"
)

const (
	tokenFile   = "viewer-token"
	tokenLength = 26 // that of rand.Text
)

// tokenOf returns the directory's token, and creates one if there is none.
// Recorders that start together may each append a token; all use the first.
func tokenOf(dir tape.Dir) (string, error) {
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(string(dir), tokenFile)
	content, _ := os.ReadFile(path)
	if len(content) < tokenLength {
		if err := appendToken(path); err != nil {
			return "", err
		}
		content, _ = os.ReadFile(path)
	}
	for token := range strings.FieldsSeq(string(content)) {
		if len(token) >= tokenLength && url.PathEscape(token) == token {
			return token, nil
		}
	}
	return "", fmt.Errorf("%s holds no token; remove it", path)
}

func appendToken(path string) error {
	file, _, err := fsutil.Append(path, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(rand.Text() + "\n")
	return cmp.Or(err, file.Close())
}

// isSecret compares in constant time.
func isSecret(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// proof shows that v has the token, and whether it serves the directory, without revealing the token.
func (v *Viewer) proof(challenge string) string {
	mac := hmac.New(sha256.New, []byte(v.token))
	_, _ = fmt.Fprint(mac, v.dir != "", challenge)
	return hex.EncodeToString(mac.Sum(nil))
}

// IsServedAt reports whether another process serves the same directory at port.
// Whatever listens there does not learn the token.
func (v *Viewer) IsServedAt(port int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	challenge := rand.Text()
	response, err := getLocal(ctx, port, "/proof?of="+challenge, nil)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 100))
	return string(answer) == v.proof(challenge)
}
