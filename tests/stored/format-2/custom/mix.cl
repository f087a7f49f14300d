float mixed(float own, float other) { return 0.75f * own + 0.25f * other; }
