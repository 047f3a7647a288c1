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

)

select
    all_content.content_id,
    all_content.platform,
    all_content.title,
    all_content.category,
    coalesce(category_mapping.category_group, 'other') as category_group,
    all_content.published_at
from all_content
left join category_mapping on all_content.category = category_mapping.category
