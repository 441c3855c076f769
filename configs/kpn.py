"""The kernel prediction network as published. docs/photo-results.md compares its forms.

jaxillum train --config kpn --workdir runs/kpn --config.data.photos=DIR [--config.model.form=gains]
"""

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    return ConfigDict(
        {
            "seed": 0,
            "steps": 20_000,
            "batch_size": 16,
            "checkpoint_every": 500,
            "validation_examples": 128,
            "start_from": "",
            "network": "kpn",
            # The form is gains, per_channel or across_channels.
            "model": {"size": 64, "width": 16, "form": "across_channels", "kernel_size": 5},
            "loss": {"gradient_weight": 1.0, "penalty_weight": 0.001},
            # configs/rgb.py explains these. Without photos, every scene is rendered.
            "data": {
                "spectra": "",
                "excluded_sources": ("sfu_102",),
                "photos": "",
                "more_photos": (),
                "held_out_fold": 0,
                "excluded_cameras": (),
                "rendered_share": 0.0,
                "spliced_share": 0.25,
            },
            "optimiser": {"name": "muon", "learning_rate": 3e-3, "weight_decay": 0.01, "clip_norm": 1.0},
        }
    )
