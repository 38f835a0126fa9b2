"""The page comes as three compressed files, of which a phone keeps two."""

import gzip
import re
import subprocess
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from launcher.table.web.bundle import BundleError, join_modules, join_stylesheets


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_joined_modules_do_what_they_do_apart(tmp_path):
    files = {
        "package.json": '{"type": "module"}',
        "main.js": 'import {\n  twice as double,\n  name,\n} from "./part/b.js";\nimport { seen } from "./a.js";\n'
        'const own = "main";\nconsole.log(own, name, await double(2), seen);',
        "a.js": 'const own = "a";\nexport const seen = [own];\nconsole.log("an export in a text");',
        "part/b.js": 'import { seen } from "../a.js";\nexport const name = hoisted();\n'
        'function hoisted() { return "b"; }\nexport async function twice(n) { return seen.push(n) * n; }',
    }
    (tmp_path / "joined.js").write_text(join_modules(written(tmp_path, files), "main.js"))
    apart, joined = (subprocess.check_output(["node", tmp_path / name]) for name in ("main.js", "joined.js"))
    assert joined == apart
    assert b"main b 4" in joined


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ("export const a = 1;\nexport let b = 2;", "export let b"),
        ("export const a = 1;\nexport default a;", "export default"),
        ('import * as all from "./main.js";\nexport const a = 1;', r"import \*"),
        ('import { b } from "./main.js";\nexport const a = 1;', "main.js > other.js > main.js"),
        ("export const c = 1;", "main.js imports a, which other.js does not export"),
    ],
)
def test_a_module_that_joining_would_change_is_refused(tmp_path, other, complaint):
    files = {"main.js": 'import { a } from "./other.js";\nexport const b = a;', "other.js": other}
    with pytest.raises(BundleError, match=complaint):
        join_modules(written(tmp_path, files), "main.js")


def test_a_joined_stylesheet_still_finds_its_pictures(tmp_path):
    files = {"a.css": "url(a.svg) url(/b.svg)", "in/b.css": 'url("c.svg") url(../d.svg) url(data:,e) url(#f)'}
    joined = join_stylesheets(written(tmp_path, files), files)
    assert joined == 'url(a.svg) url(/b.svg)\nurl("in/c.svg") url(d.svg) url(data:,e) url(#f)'


def test_a_later_visit_asks_only_whether_the_page_has_changed(home):
    table = home.table
    page = table.request("/")
    assert "no-cache" in page.headers["Cache-Control"]
    assert table.request("/", If_None_Match=page.headers["ETag"]).status == 304
    assert table.request("/", If_None_Match='"an older page"').text == page.text
    paths = re.findall(r'"(/static/[^"]*\.(?:js|css))"', page.text)
    assert len(paths) == 2
    for path in paths:
        with urlopen(Request(table.url.rstrip("/") + path, headers={"Accept-Encoding": "gzip"})) as reply:
            assert gzip.decompress(reply.read()).decode() == table.request(path).text
        assert "immutable" in reply.headers["Cache-Control"]
        for name in ("Content-Security-Policy", "X-Content-Type-Options", "Cross-Origin-Resource-Policy"):
            assert reply.headers[name] == page.headers[name] is not None


def test_a_page_that_was_open_during_an_upgrade_loads_the_new_script(table, phone):
    one = phone(table.start("--sim"))
    table.kill()
    upgrade = "import launcher.table.web.bundle as b; old = b.join_modules; "
    table.start(
        "--sim", before=upgrade + "b.join_modules = lambda *a: old(*a) + 'document.title = `Upgraded`;'; "
    )
    expect(one.page).to_have_title("Upgraded")
