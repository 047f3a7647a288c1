-- Every article and episode is in the mart, with the group of its category and the audience that staging has.

with content as (

    select
        article_id as content_id,
        category
    from {{ ref('stg_news__articles') }}
    union all
    select
        episodes.episode_id,
        shows.category
    from {{ ref('stg_podcasts__episodes') }} as episodes
    inner join {{ ref('stg_podcasts__shows') }} as shows on episodes.show_id = shows.show_id

),

plays as (

    select
        article_id as content_id,
        user_id
    from {{ ref('stg_news__page_views') }}
    union all
    select
        episode_id,
        user_id
    from {{ ref('stg_podcasts__listens') }}

)

select
    content.content_id,
    coalesce(mapped.category_group, 'other') as category_group,
    (select count(*) from plays where plays.content_id = content.content_id) as plays,
    (select count(distinct plays.user_id) from plays where plays.content_id = content.content_id) as unique_users
from content
left join {{ ref('category_mapping') }} as mapped on lower(content.category) = mapped.category
except all
select
    content_id,
    category_group,
    plays,
    unique_users
from {{ ref('content_performance') }}
