"""Small files in each format, with all that is hard about it, and readers that are not docmt's."""

import io
import re
import zipfile

import lxml.html
from lxml import etree
from markdown_it import MarkdownIt

from tests.samples import ROOT

MANUAL = ROOT / "examples/manual"
MARKDOWN = (
    (MANUAL / "guide.md").read_text()
    + """
Setext heading
--------------

> 1. A wrapped line with \\* a star, snake_case, a **bold [link *in* it][ref]** and
>    a second line\\
>    after a break. See https://example.org/a_b_c?x=1&y=2 or {{ site.name }}.

<details>
<summary>More about <b>beds</b></summary>

Inner text with $x_1$ and ~~old words~~ and a literal &lt;g1&gt; tag.

</details>

<div translate="no">

Kept paragraph.

</div>

[ref]: https://example.org/ref
"""
)
HTML = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Night &amp; day</title>
<meta name="description" content="A page about trains"><style>p { color: red }</style></head>
<body><h1 id="top">The night train</h1>
<!-- translators: a bed on a train -->
<p>Book a <a href="/bed?a=1&amp;b=2" title='Your "own" bed'>bed <b>today</b></a>,
   or run <code>train <i>book</i></code>.<sup><a href="#n">1</a></sup> Tea&nbsp;is free at AT&T.
<p translate="no">Kept paragraph.<p>Second line<br>Third line that<br>runs on <img src=a.png alt=Carriage> here.
<ul><li class="notranslate">Kept paragraph.<li>An item with <span translate=no>Kept <b>paragraph.</b></span> in it</ul>
<table><tr><td>First <em>cell<td>Second cell</table>
<input type=submit value="Send it"><pre>Kept paragraph.</pre><script>let a = "<p>Kept paragraph.</p>"</script>
</body></html>
"""
SRT = (
    (MANUAL / "announcement.srt").read_text()
    + """
4
00:00:10,000 --> 00:00:11,000
{\\an8}We are <font color="#ff0">very</font> late...

5
00:00:11,000 --> 00:00:12,000
{\\an8}...because of the snow.
"""
)
VTT = """WEBVTT
Language: en

STYLE
::cue { color: red }

NOTE the conductor speaks

intro
00:01.000 --> 00:03.000 align:start
<v Anna>Tea &amp; coffee are served

00:03.000 --> 00:05.000
<v Anna>in the <c.loud>last</c> carriage.

00:06.000 --> 00:07.000
<v Ben>Thank <00:06.500>you.
"""
PO = (
    (MANUAL / "messages.pot").read_text()
    + """
#, fuzzy, python-brace-format
#| msgid "Old"
msgid ""
"Welcome, {name}!\\n"
"Your \\"seat\\" is {seat}."
msgstr "Veraltet"

#~ msgid "Gone"
#~ msgstr "Weg"
"""
)
XLIFF = """<?xml version="1.0" encoding="UTF-8"?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file original="a" datatype="html" source-language="en" target-language="de-DE"><body>
<trans-unit id="1" approved="yes"><source>The <g id="a">train</g></source><target>Der <g id="a">Zug</g></target></trans-unit>
<trans-unit id="2"><source>Book <bpt id="1">&lt;b></bpt>a bed<ept id="1">&lt;/b></ept> for <x id="n"/> nights.</source><note>A bed on a train</note></trans-unit>
<group translate="no"><trans-unit id="3"><source>Kept paragraph.</source></trans-unit></group>
<trans-unit id="4"><source>It is late. Go home.</source><seg-source><mrk mtype="seg" mid="1">It is late.</mrk> <mrk mtype="seg" mid="2">Go home.</mrk></seg-source></trans-unit>
</body></file>
<file original="b" datatype="html" source-language="en" target-language="de-DE"><body>
<trans-unit id="1"><source>Good night</source><target state="new">Good night</target></trans-unit>
</body></file></xliff>
"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de"><file id="f">
<unit id="1"><segment state="final"><source>The train</source><target>Der Zug</target></segment></unit>
<unit id="2"><notes><note>A bed on a train</note></notes>
<segment><source>Book <pc id="1">a bed</pc> for <ph id="2"/> nights.</source></segment>
<ignorable><source> </source></ignorable>
<segment state="initial"><source>Ask for <mrk id="m" translate="no">Kept paragraph.</mrk> now.</source></segment></unit>
</file></xliff>
"""


def packed(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result):
    edge = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return edge("begin") + code + edge("separate") + result + edge("end")


def docx(body, **others):
    names = f'xmlns:w="{W}" xmlns:r="{_RELATION}" xmlns:v="urn:schemas-microsoft-com:vml"'
    styles = (
        '<w:docDefaults><w:rPrDefault><w:rPr><w:lang w:val="en-US"/></w:rPr></w:rPrDefault></w:docDefaults>'
        '<w:style w:type="paragraph" w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:type="character" w:styleId="C"><w:name w:val="HTML Code"/></w:style>'
    )
    parts = {"document": f"<w:body>{body}</w:body>", "styles": styles} | others
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml".format
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{kind(name.replace("document", "document.main"))}"/>'
        for name in parts
    )
    related = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'.format
    relation = f'<Relationship Id="{{0}}" Type="{_RELATION}/{{0}}" Target="{{1}}.xml"/>'.format
    roots = {name: {"header": "hdr"}.get(name, name) for name in parts}
    return packed(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f"{types}</Types>",
            "_rels/.rels": related(relation("officeDocument", "word/document")),
            "word/_rels/document.xml.rels": related(
                "".join(relation(n, n) for n in list(parts)[1:])
            ),
        }
        | {
            f"word/{n}.xml": f"<w:{roots[n]} {names}>{xml}</w:{roots[n]}>"
            for n, xml in parts.items()
        }
    )


DOCX = docx(
    f'<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:bookmarkStart w:id="1" w:name="top"/>{run("The night train")}<w:bookmarkEnd w:id="1"/></w:p>'
    f'<w:p>{run("The tr")}<w:proofErr w:type="spellStart"/>{run("ain ", "<w:noProof/>")}{run("leaves Vienna", "<w:b/>")}{run(" at nine")}'
    f'<w:r><w:footnoteReference w:id="2"/></w:r>{run(", as the ")}<w:hyperlink w:anchor="top">{run("first page", "<w:i/>")}</w:hyperlink>'
    f"""{run(" says. Run ")}{run("Kept paragraph.", '<w:rStyle w:val="C"/>')}{run(" on page ")}{field("PAGE", run("7"))}{run(" now.")}</w:p>"""
    f"""<w:p>{run("See ")}{field('HYPERLINK "https://example.org"', run("our website"))}{run(" too")}<w:r><w:tab/></w:r>{run("Second column")}</w:p>"""
    f'<w:tbl><w:tblPr/><w:tblGrid><w:gridCol w:w="4000"/></w:tblGrid><w:tr><w:tc><w:p><w:sdt><w:sdtContent>{run("A cell with a control")}</w:sdtContent></w:sdt></w:p></w:tc></w:tr></w:tbl>'
    f'<w:p>{run("Before the box ")}<w:r><w:pict><v:shape alt="A small box" style="width:200pt;height:40pt"><v:textbox><w:txbxContent><w:p>{run("Inside the box")}</w:p></w:txbxContent></v:textbox></v:shape></w:pict></w:r>{run("and after it.")}</w:p>'
    '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>',
    footnotes=f'<w:footnote w:id="2"><w:p><w:r><w:footnoteRef/></w:r>{run(" In winter it leaves later.")}</w:p></w:footnote>',
    header=f"<w:p>{run('A guide for passengers')}</w:p>",
)


def epub(body):
    page = '<?xml version="1.0" encoding="UTF-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops" xml:lang="en"><head><title>The night train</title></head><body>{}</body></html>'.format
    return packed(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="b/book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "b/book.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="i"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:identifier id="i">1</dc:identifier><dc:title>The night train</dc:title><dc:language>en</dc:language><meta property="dcterms:modified">2020-01-01T00:00:00Z</meta></metadata>'
            '<manifest><item id="n" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/><item id="c" href="%C3%A9.xhtml" media-type="application/xhtml+xml"/><item id="x" href="toc.ncx" media-type="application/x-dtbncx+xml"/></manifest><spine toc="x"><itemref idref="c"/></spine></package>',
            "b/nav.xhtml": page(
                '<nav epub:type="toc"><ol><li><a href="%C3%A9.xhtml">First chapter</a></li></ol></nav>'
            ),
            "b/toc.ncx": '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1"><head><meta name="dtb:uid" content="1"/></head><docTitle><text>The night train</text></docTitle><navMap><navPoint id="p"><navLabel><text>First chapter</text></navLabel><content src="%C3%A9.xhtml"/></navPoint></navMap></ncx>',
            "b/é.xhtml": page(body),
        }
    )


EPUB = epub(
    '<h1 id="top">First chapter</h1><p>The train <em>leaves <a href="#top">Vienna</a></em> at nine<a id="p2"/>, and <code>Kept paragraph.</code> is its name.</p>'
)

FILES = {
    name: content.encode() if isinstance(content, str) else content
    for name, content in {
        **{"a.md": MARKDOWN, "a.html": HTML, "a.srt": SRT, "a.vtt": VTT, "a.docx": DOCX},
        **{"a.epub": EPUB, "a.po": PO, "a.xlf": XLIFF, "b.xlf": XLIFF_2},
    }.items()
}


def as_html(markdown):
    body = re.sub(r"(?s)\A---\r?\n.*?\n---\r?\n", "", markdown)
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)


def shown_in_html(page):
    root = lxml.html.document_fromstring(page)
    code = "ancestor::code or ancestor::pre or ancestor::script or ancestor::style"
    return root.xpath(f"//text()[not({code})] | //@alt | //@title | //input/@value")


def shown(name, data):
    """All the text that a reader of the file would see."""
    if name.endswith(".md"):
        return shown_in_html(as_html(data.decode()))
    if name.endswith(".html"):
        return shown_in_html(data)
    if name.endswith((".srt", ".vtt")):
        cues = re.findall(r"-->.*\n((?:.+\n?)+)", data.decode())
        return [re.sub(r"<.*?>|\{.*?\}|&\w+;", "", cue) for cue in cues]
    parts = unpacked(data).items()
    trees = (
        etree.fromstring(xml) for part, xml in parts if re.search(r"\.(xml|opf|ncx|xhtml)$", part)
    )
    if name.endswith(".docx"):
        return [
            t
            for tree in trees
            for t in tree.xpath("//*[local-name()='t']/text() | //@alt | //@descr")
        ]
    wanted = "//*[local-name()='body' or local-name()='title' or local-name()='text']//text()"
    return [t for tree in trees for t in tree.xpath(wanted)]


def word_structure(data):
    """Each character with its run's look and its holders, and every other element, in order."""
    found = []
    for name, xml in sorted(unpacked(data).items()):
        for element in etree.fromstring(xml).iter("{*}*") if name.endswith(".xml") else ():
            own = etree.QName(element).localname
            path = [etree.QName(each).localname for each in element.iterancestors()]
            if own == "t":
                looks = element.getparent().iterfind("{*}rPr/*")
                look = {etree.QName(each).localname for each in looks} - {"noProof", "lang"}
                found += [(character, look, path) for character in element.text or ""]
            elif (
                own
                not in (
                    "r",
                    "rPr",
                    "proofErr",
                    "lang",
                    "language",
                    "themeFontLang",
                    "lastRenderedPageBreak",
                )
                and "rPr" not in path
            ):
                found.append((own, dict(element.attrib), (element.text or "").strip(), path))
    return found
