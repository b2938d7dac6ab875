---
name: shop
profile: shop
flags: {send_anonymous_usage_stats: false}
