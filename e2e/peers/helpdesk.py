"""A help desk on fastmcp, with the habits of a Python server: uuid4, datetime, sets, timings and reprs."""

import secrets
import time
from datetime import date, datetime, timedelta, timezone
from uuid import UUID, uuid4

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

DAYS_TO_FIX = {"high": 1, "normal": 3}
LINK_LIFETIME = timedelta(hours=1)
CONTRACT_END = datetime(2031, 3, 1, 12, 0, tzinfo=timezone.utc)


def now() -> datetime:
    return datetime.now(timezone.utc)


class Ticket(BaseModel):
    id: UUID = Field(default_factory=uuid4)
    title: str
    team: str
    labels: set[str]
    created_at: datetime
    due: date


class Link(BaseModel):
    token: str
    url: str
    expires_at: int


app = FastMCP("helpdesk")
tickets: dict[UUID, Ticket] = {}
links: dict[str, UUID] = {}


def find(ticket_id: UUID) -> Ticket:
    if ticket_id not in tickets:
        raise ToolError(f"There is no ticket {ticket_id}.")
    return tickets[ticket_id]


@app.tool
def create_ticket(title: str, team: str, labels: list[str], priority: str = "normal") -> Ticket:
    """Open a ticket."""
    due = date.today() + timedelta(days=DAYS_TO_FIX[priority])
    ticket = Ticket(title=title, team=team, labels={"new", *labels}, created_at=now(), due=due)
    tickets[ticket.id] = ticket
    return ticket


@app.tool
def get_ticket(ticket_id: UUID) -> Ticket:
    """Read a ticket."""
    return find(ticket_id)


@app.tool
def summarize(ticket_id: UUID) -> str:
    """Describe a ticket for a person."""
    ticket = find(ticket_id)
    labels = ", ".join(ticket.labels)
    return f"{ticket.title} is due on {ticket.due:%A, %d %B %Y}. Labels: {labels}."


@app.tool
def share(ticket_id: UUID) -> Link:
    """Make a link to a ticket for a customer."""
    token = secrets.token_hex(16)
    links[token] = find(ticket_id).id
    expires = now() + LINK_LIFETIME
    return Link(token=token, url=f"https://help.example/s/{token}", expires_at=int(expires.timestamp()))


@app.tool
def open_link(token: str) -> dict:
    """Say which ticket a link leads to."""
    return {"ticket_id": links[token], "opened": f"{datetime.now():%Y-%m-%d %H:%M:%S}"}


@app.tool
def search(text: str) -> dict:
    """Find tickets by title."""
    start = time.perf_counter()
    found = {ticket.id: ticket.title for ticket in tickets.values() if text in ticket.title}
    elapsed = time.perf_counter() - start
    return {"found": found, "elapsed_ms": elapsed * 1000, "note": f"{len(found)} found in {elapsed * 1e6:.1f} µs"}


@app.tool
def board() -> str:
    """List each team's tickets."""
    blocks = []
    for team in {ticket.team for ticket in tickets.values()}:
        titles = [f"- {ticket.title}" for ticket in tickets.values() if ticket.team == team]
        blocks.append("\n".join([f"## {team}", *titles]))
    return "\n\n".join(blocks)


@app.tool
def status() -> str:
    """Show the server's state, for debugging."""
    state = {"tickets": len(tickets), "checked": now(), "contract_end": f"{CONTRACT_END.astimezone()}"}
    return repr(state)


app.run(show_banner=False)
