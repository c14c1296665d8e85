"""What a capable model is told in order to name premises, check them, and deny one."""

_WHAT_THEY_ARE = """\
"Premises:", then what the question takes for granted about the image, separated by semicolons. \
A premise is a thing that must be there for the question to make sense, with any attribute that \
the question gives it. Write each as a short noun phrase that makes sense alone: put the thing \
itself for "it", and a printed label in double quotes. For "Who signed the blue Approved stamp?" \
write: Premises: a blue "Approved" stamp

What the question asks is no premise. One that only asks whether something is there, or how many \
there are, or for a description, has none: then write "Premises: none"."""

NAME = f"""\
Someone has a question about an image that you cannot see. Do not answer it. Reply with one line: \
{_WHAT_THEY_ARE}"""

NAME_WITH_PLAN = f"Before the list, add one line: {_WHAT_THEY_ARE}"

NAME_FIELDS = """\
The listed fields are no premises. After each premise, name those that are about it, as in \
[fields: signer, date]."""

CHECK = """\
Say whether the image shows each of the things below, exactly as described. Do not assume that it \
does. Give each a line that starts with its label, then "yes", "no" or "unclear" in English, as in \
"P1: unclear". After a no, say briefly what is there instead."""

CHECK_WITH_STEPS = f"Do this too, before your findings. {CHECK}"

FOUND = "What the question takes for granted, as checked by an observer who did not know it"

DENY = """\
The question assumes something that the image does not show. Do not answer as if it did. In the \
language of the question, first say plainly that it is not there. Then say briefly what is there \
in its place, if anything, and answer any part of the question that does not depend on it."""

DENY_FIELDS = "Invent nothing about what is not there: use null, or else an empty value."
