package symbol

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// In these sources, "»" starts the list of what its line defines. A name that
// needs its owner ends in "?".
var samples = map[string]string{
	"a.go": `package a
import (
	"fmt"
)
// func inComment() {}
const Limit = 3 »Limit
const (
	A, B = 1, 2 »A B
	C = thing{ »C
		Field: 1,
	}
)
var text = ` + "` »text\nfunc inString() {}\n`" + `
type (
	ID int »ID
)
type Store[T any] struct { »Store
	sync.Mutex
	data map[string]T »Store.data?
}
type Getter interface { »Getter
	Get() int »Getter.Get?
}
func (s *Store[T]) Get() int { »Store.Get
	var local = '"'
	helper(local)
	func(a int) error { return nil }(1)
}
func (Store[T]) Len() int { return 0 } »Store.Len
func helper[T any](x T) {} »helper`,
	"a.tsx": `import {
  type Imported,
  other,
} from "./x";
const lib = require("lib");
export const MAX_ROWS = 10; »MAX_ROWS
export type Row<T> = { »Row
  id: string; »Row.id?
};
export default function OrderList() { »OrderList
  const [rows, setRows] = useState([]);
  const total = rows.length;
  const quote = /["` + "`" + `]/;
  const handleSubmit = async (e: Event) => { »handleSubmit
    submitOrder(e)
    const { id } = e
    if (total) {
    }
  };
  describe("x", function () {
  });
  return cond ?
    render(a) :
    other({
    });
}
export abstract class Cart<T> extends Base { »Cart
  private items: T[] = []; »Cart.items?
  constructor() {
  }
  async addItem( »Cart.addItem
    item: T,
  ): Promise<void> {
  }
  static get size() { return 1 } »Cart.size
  onClick = () => {} »Cart.onClick
}
export const enum Color {} »Color
export async function* stream() {} »stream
exports.legacy = function () {} »legacy`,
	"a.py": `"""
def in_docstring(): pass
"""
from x import imported
MAX_SIZE: int = 3 »MAX_SIZE
class Cache(Base): »Cache
    ttl = 3 »Cache.ttl?
    @property
    async def get_item( »Cache.get_item
        self,
        key=None,
    ):
        local_name = load_item(key)  # def no(): it's a comment
if __name__ == "__main__":
    args = parse()
def load_item(key): ... »load_item`,
	"a.rs": `use a::B;
mod other;
pub(crate) const fn size() -> u8 { 1 } »size
pub static mut COUNT: u8 = 0; »COUNT
pub struct Parser<'a> { »Parser
    pub input: &'a str, »Parser.input?
}
impl<'a> Iterator for Parser<'a> {
    type Item = u8; »Parser.Item?
    fn next(&mut self) -> Option<u8> { »Parser.next
        let local = r#"
fn in_string() {} "
"#;
    }
}
pub extern "C" fn exported() {} »exported`,
	"a.cpp": `#define MAX_LEN 3 »MAX_LEN
int prototype(int a);
extern int elsewhere;
class Forward;
template <class T> struct Later;
template struct Box<int>;
template <class T> T twice(T a) { »twice
}
typedef long	count_t; »count_t
typedef struct {
  int x;
} point_t; »point_t
typedef void (*callback_t)(int); »callback_t
static struct node *find_node(int a) »find_node
{
  struct node *local;
  call_it(a);
}
static int
gnu_style (void) »gnu_style
{
}
namespace app {
class API_EXPORT Widget : public Base { »Widget
 public:
  Widget() {}
  int width() const { return 1; } »Widget.width
  void draw();
};
void Widget::draw() { »Widget.draw
}
TEST(Widget, Draws) {
}
}`,
	"A.java": `package a;
import b.C;
public final class UserService implements Service { »UserService
    private static final int MAX_USERS = 3; »UserService.MAX_USERS
    private final Map<String, List<User>> users; »UserService.users?
    public UserService() {
    }
    @Override public <T> List<T> findAll(int a) throws IOException { »UserService.findAll
        User found = lookUp(a);
        return new Thing(a) {
        };
    }
    public record Pair(int a) {} »UserService.Pair
}`,
	"A.cs": `namespace App
{
    public partial class Order »Order
    {
        public int Total { get; set; } »Order.Total?
        public async Task<int> SaveAsync(int a) »Order.SaveAsync
        {
            Validate(a);
        }
        public int Count() => 1; »Order.Count
    }
}`,
	"a.kt": `data class User(val id: Int) »User
enum class Role { A } »Role
suspend fun <T> List<T>.second(): T { »List.second
    val local = 1
}
const val MAX_AGE = 3 »MAX_AGE`,
	"a.swift": `extension Cart {
    @MainActor public class func shared() {} »Cart.shared
}
protocol Payable {} »Payable`,
	"a.rb": `module Billing »Billing
  class Invoice < Base »Billing.Invoice
    def self.due_today »Invoice.due_today
      <<~SQL
        def in_heredoc
      SQL
    end
  end
end`,
	"a.php": `<?php
final class Router { »Router
    public static function match($a) {} »Router.match
}`,
	"a.lua": `local function helper() end »helper
function M:setup() end »M.setup
-- function no() end`,
	"a.sh": `build_all() { »build_all
  run_it "$#"
}`,
}

func TestDefinitions(t *testing.T) {
	for fileName, sample := range samples {
		lines := strings.Split(sample, "\n")
		want := make([][]string, len(lines))
		for i, line := range lines {
			code, names, _ := strings.Cut(line, " »")
			lines[i], want[i] = code, strings.Fields(names)
		}
		for _, src := range []string{strings.Join(lines, "\n"), "\ufeff" + strings.Join(lines, "\r\n")} {
			got := make([][]string, len(lines))
			for _, d := range Definitions(fileName, []byte(src)) {
				text := strings.TrimPrefix(d.Owner+"."+d.Name, ".")
				if d.NeedsOwner {
					text += "?"
				}
				got[d.Line-1] = append(got[d.Line-1], text)
			}
			for i := range lines {
				if !slices.Equal(got[i], want[i]) {
					t.Errorf("%s: %q defines %q, want %q", fileName, lines[i], got[i], want[i])
				}
			}
		}
	}
}

func TestBinaryAndMinifiedFilesDefineNothing(t *testing.T) {
	for _, src := range []string{"function a() {}\n\x00", "function a(){" + strings.Repeat("b();", 500) + "}"} {
		if got := Definitions("a.js", []byte(src)); len(got) > 0 {
			t.Errorf("got %v", got)
		}
	}
}

func TestDefinitionsOfMangledSourcesAreOnTheirLines(t *testing.T) {

	for _, sample := range samples {
		for fileName := range samples {
			random := rand.New(rand.NewPCG(1, 2))
			for range 40 {
				src := sample[:random.IntN(len(sample))] + sample[random.IntN(len(sample)):]
				src = src[:random.IntN(len(src)+1)]
				lines := strings.Split(src, "\n")
				for _, d := range Definitions(fileName, []byte(src)) {
					if !strings.Contains(strings.Join(lines[d.Line-1:], "\n"), d.Name) {
						t.Fatalf("%s: %+v is not in %q", fileName, d, src)
					}
				}
			}
		}
	}
}
