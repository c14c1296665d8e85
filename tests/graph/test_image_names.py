import pytest
from hypothesis import given
from hypothesis import strategies as st

from vic_graph.conversation.image_names import images_named, without_image_names


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("In {}, is the top line longer?", "muller-lyer.png"),
        ("Is the top line longer in {}?", "Muller_Lyer.JPEG"),
        ("Read {}.", "invoice.2024.pdf"),
        ("Read {}.", "scan.png.jpg"),
        ("See ({}) and say why.", "müller's-lines(2).png"),
        ("See {}, and say why.", "illusion (1).png"),
        ("See {} now.", "illusion copy 2.png"),
        ("See {} now.", "Screenshot 2024-01-01 at 10.00.00\u202fAM.png"),
        ("Compare {0},{0} and {0}'s top.", "a.png"),
        ("File:{}; what is it?", "data/illusions/ponzo.tif"),
        ("Is **{}** level?", "zollner.webp"),
        ("In {}, which?", "/home/ann/My Illusions/muller lyer.png"),
        ("In {}, which?", r"C:\Users\Ann\My Pictures\muller lyer.png"),
        ("In {}, which?", "~/Pictures/ponzo"),
        ("In {}, which?", "/data/illusions/ponzo"),
        ("In {}, which?", "https://example.com/illusions/ponzo?size=2&sig=a,b"),
        ("What is at {}?", "https://example.com/wiki/Ponzo_(illusion)"),
        ("What is at {}?", "https://example.com/ponzo.png?sig=1"),
        ("What is at {}?", "example.com/ponzo.png?sig=1"),
        ("What is at {}?", "www.example.com/ponzo"),
        ("![lines]({}) Which?", "https://example.com/a.png"),
        ('<img src="{}"> Which?', "s3://bucket/ponzo"),
        ("What is {}?", "data:image/png;base64,iVBOR+/w0="),
        ('In "{}", which?', "muller lyer illusion.png"),
        ("What's in '{}'?", "my old sofa.heic"),
        ("Is 'A' or 'B' longer in '{}'?", "two lines.png"),
        ("In “{}”, which?", "two lines.png"),
        ("In `{}`, which?", "two lines.png"),
        ("请问{}里上面的线更长吗？", "muller-lyer.png"),
        ("在{}中，哪条线更长？", "缪勒莱尔错觉.png"),
        ("请看{}，哪条线更长？", "错觉_01.jpg"),
        ("请看{}里哪条线更长？", "https://example.com/错觉.png"),
        ("「{}」の線は長いですか。", "ミュラー リヤー.png"),
        ("{}에서 어느 선이 더 깁니까?", "착시.png"),
    ],
)
def test_a_name_is_hidden_and_the_words_around_it_stay(sentence, name):
    assert without_image_names(sentence.format(name)) == sentence.format("[image]")


@pytest.mark.parametrize(
    "text",
    [
        "Is this a .png or a PDF?",
        "Is 3.5 / 7 more than 1/2/3 km/h, and/or less?",
        "Does the sign say example.com?",
        "Answer yes/no. Is it 12/05/2024?",
        r"Is $\frac{a}{b}$ above \\ the line?",
        "I like it.Pictures are nice.",
    ],
)
def test_other_text_is_left_alone(text):
    assert without_image_names(text) == text


words = st.text("abcXYZ", min_size=1, max_size=6)


@given(words, words, st.sampled_from(["png", "PDF", "jpeg"]), st.sampled_from(",.?!:;) "))
def test_any_plain_name_is_hidden(before, stem, extension, mark):
    assert without_image_names(f"{before} {stem}.{extension}{mark}") == f"{before} [image]{mark}"


@pytest.mark.parametrize(
    ("step", "numbers"),
    [
        ("Look at Image 1.", [1]),
        ("Compare images 1 and 3.", [1, 3]),
        ("Compare Images 1, 2, and 12.", [1, 2, 12]),
        ("Compare Image 1 to Image 4.", [1, 4]),
        ("Read images 2-4 and photo #9.", [2, 3, 4, 9]),
        ("Read Images 18 to 999999.", [18, 19, 20]),
        ("In **image 2**, count 3 cats.", [2]),
        ("比较图1和图3。", [1, 3]),
        ("Count the 3 cats in the image. 4 may be hidden.", []),
        ("Look at Image 0 and Image 21.", []),
    ],
)
def test_the_images_that_a_step_names(step, numbers):
    assert images_named([step], range(1, 21)) == numbers


@given(st.sets(st.integers(1, 30), min_size=1), st.sampled_from([", ", " and ", " & "]))
def test_any_list_of_images_is_read(numbers, joint):
    step = f"Describe images {joint.join(map(str, numbers))}."
    assert images_named([step], range(1, 31)) == sorted(numbers)
