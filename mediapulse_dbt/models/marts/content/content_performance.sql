with articles as (

    select * from {{ ref('stg_news__articles') }}

),

episodes as (

    select * from {{ ref('stg_podcasts__episodes') }}

)

select
    articles.article_id as content_id,
    'news' as platform,
    articles.title,
    articles.category,
    'other' as category_group,
    coalesce(articles.published_at, episodes.published_at) as published_at
from articles
left join episodes
    on date_trunc('week', articles.published_at) = date_trunc('week', episodes.published_at)
