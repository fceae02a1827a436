//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

// asCommand has the arguments, parted by bars, with which the test binary is to be gosql itself.
const asCommand = "GOSQL_TEST_ARGUMENTS"

// TestAsCommand is the process that [openTerminal] starts.
func TestAsCommand(t *testing.T) {
	arguments, wanted := os.LookupEnv(asCommand)
	if !wanted {
		t.Skip("only for the terminal tests")
	}
	os.Exit(run(t.Context(), strings.Split(arguments, "|"), os.Stdin, os.Stdout, os.Stderr))
}

// A terminal is gosql on a pseudo-terminal, and the screen that its output makes.
type terminal struct {
	*testing.T
	process *exec.Cmd
	keys    *os.File
	screen  vt10x.Terminal
}

const (
	up, left, clearScreen = "\x1b[A", "\x1b[D", "\x0c"
	interrupt, search     = "\x03", "\x12"
	// idle matches an empty prompt at the end of the screen.
	idle = `\ngosql>$`
)

func openTerminal(t *testing.T, home string, environment ...string) *terminal {
	t.Helper()
	sales := "region,amount\nnorth,10\nsouth,25\nnorth,5\n"
	if err := os.WriteFile(filepath.Join(home, "sales.csv"), []byte(sales), 0o600); err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	process := exec.Command(self, "-test.run=^TestAsCommand$")
	process.Dir = home
	process.Env = append([]string{asCommand + "=sales.csv|--ui|:0", "HOME=" + home, "TERM=xterm", "INPUTRC=" + os.DevNull}, environment...)
	keys, err := pty.StartWithSize(process, &pty.Winsize{Cols: 100, Rows: 60})
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t, process, keys, vt10x.New(vt10x.WithSize(100, 60), vt10x.WithWriter(keys))}
	go func() {
		output := bufio.NewReader(keys)
		for {
			r, _, err := output.ReadRune()
			if err != nil {
				return
			}
			_, _ = term.screen.Write([]byte(string(r))) // it keeps all in memory
		}
	}()
	t.Cleanup(func() {
		_ = process.Process.Kill() // it may have ended
		_ = process.Wait()
		_ = keys.Close()
	})
	term.press("", `Web UI: http://127.0.0.1:\d+/\?token=\w+\nTables: sales`+idle)
	return term
}

// press types keys, and waits until the screen, without the spaces that end its lines, matches pattern.
func (term *terminal) press(keys, pattern string) {
	term.Helper()
	if _, err := term.keys.WriteString(keys); err != nil {
		term.Fatal(err)
	}
	wanted, blanks := regexp.MustCompile("(?s)"+pattern), regexp.MustCompile(` +\n`)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		shown := "\n" + strings.TrimSpace(blanks.ReplaceAllString(term.screen.String(), "\n"))
		if wanted.MatchString(shown) {
			return
		}
		if time.Now().After(deadline) {
			term.Fatalf("after %q the screen does not match %s:%s", keys, pattern, shown)
		}
	}
}

// enter clears the screen, and runs one line, whose output must match pattern.
func (term *terminal) enter(line, pattern string) {
	term.Helper()
	term.press(clearScreen, "^"+idle)
	term.press(line+"\r", pattern+".*"+idle)
}

func (term *terminal) colored() bool {
	term.screen.Lock()
	defer term.screen.Unlock()
	for i := range 100 * 60 {
		if cell := term.screen.Cell(i%100, i/100); cell.Char != ' ' && cell.FG != vt10x.DefaultFG {
			return true
		}
	}
	return false
}

func TestTerminalEditing(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	term.press("SELECT 40 +\r", `40 \+\n│$`)
	term.press("2 AS `é`;", `\n│ +2 AS .é.;$`)
	term.press(strings.Repeat(left, 8)+"\x7f3", `\n│ +3 AS .é.;$`)
	term.press("0", `\n│ +30 AS .é.;$`)
	term.press(up+"\x01"+strings.Repeat("\x06", 7)+"1", `SELECT 140 \+`)
	if !term.colored() {
		t.Error("nothing is highlighted")
	}
	term.press("\x7f\r", `é │.* 70 │.*1 row · .*s`+idle)
	term.enter("SELECT 'a;\rb' AS two, 2;", `a;\\nb +│`)
	term.enter("\x1b[200~SELECT\t'pasted';\rSELECT 'twice';\x1b[201~", `│ pasted │.*│ twice +│`)
	term.enter("SELECT nothing;", `Error: \[UNRESOLVED_COLUMN`)
	term.press("exit\r", "exit")
	if err := term.process.Wait(); err != nil {
		t.Error(err)
	}
}

func TestTerminalLastRow(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	term.press("FROM range(40); FROM range(40);\r", `40 rows.*40 rows[^\n]*`+idle)
	for _, key := range "SELECT 1,\r2,\r3" {
		term.press(string(key), "")
	}
	term.press(";", `╯\n40 rows[^\n]*\ngosql> SELECT 1,\n[^\n]* 2,\n[^\n]* 3;$`)
}

func TestTerminalCompletion(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	term.press("sele\t", `> select$`)
	term.press(" approx_count_d\t", `select approx_count_distinct$`)
	term.press("() from sal\t", `from sales$`)
	term.press(" s"+strings.Repeat(left, len(") from sales s"))+"s.reg\t", `\(s.region\) from sales s$`)
	term.press("\x05;\r", ` 2 │.*`+idle)
	term.press("FROM 'sal\t", `FROM 'sales.csv'$`)
	term.press(" SELECT max(\t", `region.*columns.*amount +region$`)
	term.press("am\t", `max\(amount$`)
	term.press(");\r", ` 25 │.*`+idle)
}

func TestTerminalResizeAndInterrupt(t *testing.T) {
	term := openTerminal(t, t.TempDir())
	const wide = "SELECT repeat('x', 70) AS text, 7 AS n;"
	term.enter(wide, `│ x{70} │ +7 │`)
	term.press(clearScreen+"SELECT", `^\ngosql> SELECT$`)
	term.screen.Resize(40, 60)
	if err := pty.Setsize(term.keys, &pty.Winsize{Cols: 40, Rows: 60}); err != nil {
		t.Fatal(err)
	}
	term.press(wide[len("SELECT"):]+"\r", `\n│ x{29}… │ +7 │\n.*`+idle)

	term.press("SELECT 'unfinished", `unfinished$`)
	term.press(interrupt, idle)
	term.press("SELECT max(hash(id)) FROM range(1000000000000000);\r", `░ stage 1 · 0/\d+ tasks`)
	term.press(interrupt, `OPERATION_CANCELED.*`+idle)
	term.enter("SELECT sum(amount) FROM sales;", ` 40 │`)
}

func TestTerminalCommands(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "a.sql"), []byte("SELECT 'included';"), 0o600); err != nil {
		t.Fatal(err)
	}
	term := openTerminal(t, home, "NO_COLOR=1")
	term.enter("FROM sales;", `3 rows`)
	if term.colored() {
		t.Error("NO_COLOR is ignored")
	}
	for _, step := range [][2]string{
		{`\chart`, `amount by region\nnorth +10 │█+`},
		{`\d`, `│ sales +│`},
		{`\dt x*`, `0 rows`},
		{`\d sales`, `│ amount +│ int `},
		{`\df abs`, `Usage: abs`},
		{`\df array_m*`, `array_max`},
		{`\ui`, `token=`},
		{`\?`, `\\chart`},
		{`\nothing`, `no command \\nothing`},
		{`\timing`, `off`},
		{`\x`, `on`},
		{`SUMMARIZE sales;`, `max +│ 25\n.*2 rows`},
		{`\i a.sql`, `│ included\n1 row`},
		{`\format csv`, `is csv`},
		{`\o sales.csv`, `PATH_ALREADY_EXISTS`},
		{`\o out.csv`, `Results go`},
		{`SELECT 1 AS a;`, `Written to out.csv`},
		{`\o`, `shown`},
		{`SELECT a + 1 AS b FROM 'out.csv';`, `\nb\n2\nOK`},
	} {
		term.enter(step[0], step[1])
	}
}

func TestTerminalHistory(t *testing.T) {
	home := t.TempDir()
	first := openTerminal(t, home)
	first.enter("SELECT 'lasting',\r7 * 6;", ` 42 │`)
	first.enter("SET my.password = hunter2;", `OK`)
	first.enter("SELECT 'latest';", `1 row`)
	first.press("\x04", "")
	if err := first.process.Wait(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(home, ".gosql_history")
	if data, err := os.ReadFile(path); err != nil || strings.Contains(string(data), "hunter2") {
		t.Errorf("the history is %q, %v", data, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history's file is %v, %v", info, err)
	}
	second := openTerminal(t, home)
	second.press(up, `> SELECT 'latest';$`)
	second.press(interrupt, idle)
	second.press(search+"lasti", `> SELECT 'lasting',`)
	second.press("\r", ` 42 │.*`+idle)
}

func TestDumbTerminal(t *testing.T) {
	term := openTerminal(t, t.TempDir(), "TERM=dumb")
	term.press("SELECT ';',\r", ` ·$`)
	term.press("2;\r", `\| ; \| 2 \|.*`+idle)
}

func TestBashCompletion(t *testing.T) {
	script, err := completionScript("bash")
	if err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string]string{"--form": "--format", "--format ma": "markdown", "serve --lis": "--listen", "ser": "serve", "s": ""} {
		try := `COMP_WORDS=(gosql "$@"); COMP_CWORD=$#; _gosql; echo "${COMPREPLY[@]}"`
		got, err := exec.Command("bash", append([]string{"-c", script + try, "bash"}, strings.Fields(words)...)...).CombinedOutput()
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s is completed to %q, %v", words, got, err)
		}
	}
}
