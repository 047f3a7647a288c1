with content as (

    select * from {{ ref('content_performance') }}

)

select
    category_group,
    count(*) as pieces,
    sum(plays) as plays,
    sum(unique_users) as users_reached,
    count(*) filter (where plays = 0) as unopened_pieces
from content
group by category_group
