"""Reading the HTML of reports."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.rows = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self._row_start = len(self.text)
        self.text += " " if tag in ("td", "th") else ""

    def handle_endtag(self, tag):
        if tag == "tr":
            self.rows.append(" ".join(self.text[self._row_start :].split()))

    def handle_data(self, data):
        self.text += data

    def links(self):
        return [value for _, attributes in self.tags for key, value in attributes.items() if key in ("src", "href")]
