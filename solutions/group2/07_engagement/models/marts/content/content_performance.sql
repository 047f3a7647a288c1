with articles as (

    select * from {{ ref('stg_news__articles') }}

),

episodes as (

    select * from {{ ref('stg_podcasts__episodes') }}

),

shows as (

    select * from {{ ref('stg_podcasts__shows') }}

),

category_mapping as (

    select * from {{ ref('category_mapping') }}

),

page_views as (

    select * from {{ ref('stg_news__page_views') }}

),

listens as (

    select * from {{ ref('stg_podcasts__listens') }}

),

all_content as (

    select
        article_id as content_id,
        'news' as platform,
        title,
        lower(category) as category,
        published_at
    from articles

    union all

    select
        episodes.episode_id as content_id,
        'podcasts' as platform,
        episodes.title,
        lower(shows.category) as category,
        episodes.published_at
    from episodes
    left join shows on episodes.show_id = shows.show_id

),

all_plays as (

    select
        article_id as content_id,
        user_id
    from page_views

    union all

    select
        episode_id as content_id,
        user_id
    from listens

),

audience as (

    select
        content_id,
        count(*) as plays,
        count(distinct user_id) as unique_users
    from all_plays
    group by content_id

)

select
    all_content.content_id,
    all_content.platform,
    all_content.title,
    all_content.category,
    coalesce(category_mapping.category_group, 'other') as category_group,
    all_content.published_at,
    coalesce(audience.plays, 0) as plays,
    coalesce(audience.unique_users, 0) as unique_users
from all_content
left join category_mapping on all_content.category = category_mapping.category
left join audience on all_content.content_id = audience.content_id
