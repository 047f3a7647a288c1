with monthly as (

    select * from {{ ref('monthly_postings') }}

)

select
    strftime(posted_in, '%B %Y') as posting_month,
    jobs as applicable_jobs,
    day_rates
from monthly
