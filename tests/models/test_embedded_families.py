"""A family with no fast path: a tiny LLaVA with random weights, saved in a folder."""

import importlib.util
import json
import shutil

import pytest
from langchain_core.messages import HumanMessage
from PIL import Image

from tests.support.pictures import picture
from vic_graph import VicInputError
from vic_graph.models import resolve_model

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["<unk>", "<end>", "<image>", "is", "it", "red", "or", "blue", "one", "two", "three"]
TEMPLATE = (
    "{% for message in messages %}{% for part in message.content %}"
    "{{ part.text or '<image>' }} {% endfor %}{% endfor %}"
)
TINY = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def llava(tmp_path_factory):
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    processor = transformers.LlavaProcessor(
        transformers.CLIPImageProcessorPil(size=16, crop_size=16),
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=words,
            eos_token="<end>",
            extra_special_tokens={"image_token": "<image>"},
        ),
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=TEMPLATE,
    )
    transformers.set_seed(0)
    config = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(
            image_size=16, patch_size=8, num_hidden_layers=2, **TINY
        ),
        text_config=transformers.LlamaConfig(
            vocab_size=len(WORDS), num_hidden_layers=1, eos_token_id=1, **TINY
        ),
        image_token_index=2,
    )
    model, folder = transformers.LlavaForConditionalGeneration(config), tmp_path_factory.mktemp("m")
    model.lm_head.weight.data[:3] = 0  # So that it says words, and not markers.
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder, model, processor


@pytest.mark.parametrize("with_image", [True, False])
def test_it_replies_as_generate_does(llava, with_image):
    folder, model, processor = llava
    inputs = processor(
        text="<image> " * with_image + "is it red ",
        images=[Image.new("RGB", (32, 32), "red")] if with_image else None,
        return_tensors="pt",
    )
    length = inputs["input_ids"].shape[1]
    tokens = model.generate(**inputs, do_sample=False, max_new_tokens=5)[0, length:]

    content = [picture("red")] * with_image + [{"type": "text", "text": "is it red"}]
    reply = resolve_model(f"local:{folder}").invoke([HumanMessage(content)], max_tokens=5)
    assert reply.text
    assert reply.text == processor.decode(tokens, skip_special_tokens=True)
    assert reply.usage_metadata["input_tokens"] == length
    assert "logprobs" not in reply.response_metadata


def test_it_gives_the_log_probabilities_that_generate_does(llava):
    folder, model, processor = llava
    inputs = processor(text="is it red ", return_tensors="pt")
    output = model.generate(
        **inputs, max_new_tokens=3, output_scores=True, return_dict_in_generate=True
    )
    reply = resolve_model(f"local:{folder}").invoke("is it red", max_tokens=3, logprobs=True)
    given = [token["logprob"] for token in reply.response_metadata["logprobs"]["content"]]
    expected = [float(scores.log_softmax(-1).max()) for scores in output.scores]
    assert given == pytest.approx(expected, abs=0.02)


@pytest.mark.skipif(importlib.util.find_spec("torchvision"), reason="torchvision is installed")
def test_a_family_that_lacks_a_package_names_it_and_the_extra(llava, tmp_path):
    shutil.copy(llava[0] / "tokenizer.json", tmp_path)
    config = {
        "processor_class": "Qwen2VLProcessor",
        "image_processor_type": "Qwen2VLImageProcessor",
    }
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(config))
    with pytest.raises(VicInputError, match=r"without torchvision.*'\.\[local-all\]'"):
        resolve_model(f"local:{tmp_path}").invoke("Hello.")


def test_an_unknown_number_type_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("VIC_DTYPE", "int8")
    with pytest.raises(VicInputError, match="Choose from float32, bfloat16"):
        resolve_model(f"local:{tmp_path}").invoke("Hello.")
